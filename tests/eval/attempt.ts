// One job, given to a running server as a script would give it.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Approval } from '#protocol/approvals';
import { eventOf, type ChatEvent } from '#protocol/chat-events';
import type { ServerMessage } from '#protocol/messages';
import { newId } from '#protocol/schema';
import { bearer, dial } from '../support/http';
import type { ServerProcess } from '../support/server';
import type { Job } from './jobs';

/** A model that needs more is going round in circles, and each step costs. */
export const MOST_STEPS = 15;

export interface Attempt {
  /** Why it did not pass. */
  fault: string | undefined;
  steps: number;
  tokens: { input: number; output: number };
  events: ChatEvent[];
}

export async function attempt(server: ServerProcess, job: Job): Promise<Attempt> {
  const events = await converse(server, job.ask, layOut(server, job.files));
  const all = <Type extends ChatEvent['type']>(type: Type) =>
    events.filter((event): event is ChatEvent & { type: Type } => event.type === type);
  const uses = [...all('reply'), ...all('compacted')].flatMap(({ usage }) => usage ?? []);
  const total = (kind: 'input' | 'output') => uses.reduce((sum, use) => sum + use[kind], 0);

  const ending = all('run-ended')[0]!;
  let fault = 'problem' in ending ? ending.problem.message : undefined;
  if (ending.outcome === 'stopped') fault = `no answer in ${MOST_STEPS} steps`;
  fault ??= await job.check({
    text: all('reply').at(-1)?.text ?? '',
    changed: all('turn-changes').flatMap(({ changes }) => changes.changes.map(({ path }) => path)),
    read: (path) =>
      existsSync(server.pathOf(path)) ? readFileSync(server.pathOf(path)) : undefined,
  });
  const tokens = { input: total('input'), output: total('output') };
  return { fault, steps: all('reply').length, tokens, events };
}

export function transcriptOf({ ask }: Job, { events, fault }: Attempt): string {
  const parts = events.flatMap((event) => {
    if (event.type === 'tool-result') return `${event.isError ? 'Error' : 'Result'}: ${event.text}`;
    if (event.type === 'note') return `Note: ${event.text}`;
    if (event.type === 'compacted') return `Summary: ${event.summary}`;
    if (event.type !== 'reply') return [];
    const calls = event.calls.map(({ name, input }) => `Call: ${name} ${JSON.stringify(input)}`);
    return event.text ? [`Agent: ${event.text}`, ...calls] : calls;
  });
  return `${[`User: ${ask}`, ...parts, fault ? `Failed: ${fault}` : 'Passed'].join('\n\n')}\n`;
}

/** Leaves nothing else in the workspace, and gives the paths to attach. */
function layOut(server: ServerProcess, files: Job['files']): string[] {
  for (const name of readdirSync(server.pathOf(''))) {
    rmSync(server.pathOf(name), { recursive: true });
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(server.pathOf(path)), { recursive: true });
    writeFileSync(server.pathOf(path), content);
  }
  return [...new Set(Object.keys(files).map((path) => path.replace(/\/.*/, '')))];
}

/** Follows the run over the socket, as no request would stay open for as long as a slow model takes. */
async function converse(server: ServerProcess, text: string, attachments: string[]) {
  const conversationId = newId();
  const route = `/api/conversations/${conversationId}`;
  await server.json('POST', `${route}/messages`, { text, attachments });
  const { socket } = await dial(server.url, { headers: bearer(server.token) });
  const events: ChatEvent[] = [];

  const ended = new Promise<void>((resolve, reject) => {
    socket.on('close', () => reject(new Error(`The server hung up:\n${server.output}`)));
    socket.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString()) as ServerMessage;
      const mayAsk = message.type === 'notice' && message.notice.topic === 'approvals';
      if (mayAsk || message.type === 'welcome') denyAll(server).catch(reject);
      if (message.type !== 'entries') return;
      events.push(...message.entries.filter(({ transient }) => !transient).map(eventOf));
      const steps = events.filter((event) => event.type === 'reply' && event.calls.length > 0);
      if (events.some(({ type }) => type === 'run-ended')) resolve();
      else if (steps.length >= MOST_STEPS) server.json('POST', `${route}/stop`).catch(reject);
    });
  });
  socket.send(JSON.stringify({ type: 'hello', version: 1 }));
  socket.send(JSON.stringify({ type: 'follow', conversationId, after: 0 }));
  // A chat with a name costs no request for a title.
  const operation = { type: 'rename-conversation', conversationId, title: 'Job' };
  socket.send(JSON.stringify({ type: 'apply', id: newId(), operation }));
  await ended.finally(() => socket.terminate());
  return events;
}

/** No job needs the network, and nothing that a model writes may run outside the sandbox. */
async function denyAll(server: ServerProcess) {
  for (const { id } of await server.json<Approval[]>('GET', '/api/approvals')) {
    const body = JSON.stringify({ decision: 'deny' });
    await server.fetch(`/api/approvals/${id}`, { method: 'POST', body });
  }
}
