import { cpSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, onTestFinished } from 'vitest';
import { eventOf, type ChatEvent, type EventOf } from '#protocol/chat-events';
import type { ModelUpdate } from '#protocol/model';
import type { ChatOperation } from '#protocol/operations';
import { newId } from '#protocol/schema';
import { openAgent } from '../../server/agent/agent';
import { addAgentsFile } from '../../server/agent/agents-file';
import { openUploads } from '../../server/uploads/open-uploads';
import { openFiles } from '../../server/open-files';
import { scratchFolder, testCoreDeps } from './core-deps';
import type { ScriptedModel } from './model/server';
import { testModel } from './model/test-model';
import { testToolbox } from './toolbox';

export const CHAT = 'chat';

interface Options extends Partial<ModelUpdate> {
  /** The folder and model of an earlier agent, to act out a restart. */
  dir?: string;
  server?: ScriptedModel;
  connected?: boolean;
}

type Send = ChatOperation & { type: 'send-message' };

/** Describing the tools means probing the sandbox and Python, so a test file does it once. */
let environment: string | undefined;

/** The agent with real storage, workspace and tools, and one conversation to talk in. */
export async function testAgent({ dir, server, connected = true, ...choice }: Options = {}) {
  const model = server ?? (await testModel());
  const core = testCoreDeps(dir);
  const files = openFiles(core);
  onTestFinished(() => files.close());
  const { workspace, checkpoints } = files;
  const uploads = await openUploads(core, files);
  onTestFinished(() => uploads.close());
  const tools = await testToolbox({}, core, workspace, undefined, files.projects);
  const described = (environment ??= await tools.toolbox.describeEnvironment());
  tools.toolbox.describeEnvironment = () => Promise.resolve(described);
  await addAgentsFile(tools.toolbox.proposals, files);
  const agent = await openAgent(core, {
    workspace,
    projects: files.projects,
    checkpoints,
    attachments: uploads.attachments,
    uploads: uploads.uploads,
    toolbox: tools.toolbox,
    modelFromEnvironment: {},
    remote: { pausesMs: [0] },
  });
  onTestFinished(() => agent.close());

  const connect = (changes: Partial<ModelUpdate> = choice) => {
    const { name, baseUrl, apiKey } = model;
    agent.models.settings.save({ provider: 'anthropic', model: name, baseUrl, apiKey, ...changes });
  };
  if (connected && !agent.models.current()) connect();

  const entries = () => agent.read(CHAT, 0, 100_000);
  const events = <Type extends ChatEvent['type']>(type: Type) =>
    entries()
      .map(eventOf)
      .filter((event): event is EventOf<Type> => event.type === type);

  async function send(text: string, rest: Partial<Send> = {}, id = newId()) {
    const message = { conversationId: CHAT, text, attachments: [], ...rest };
    await agent.apply(id, { type: 'send-message', ...message });
    return id;
  }

  /** Waits until nothing runs, and gives the last run's end. */
  async function ended() {
    await expect.poll(() => agent.isRunActive(), { interval: 5, timeout: 50_000 }).toBe(false);
    return events('run-ended').at(-1);
  }

  return {
    ...tools,
    checkpoints,
    agent,
    model,
    connect,
    entries,
    events,
    send,
    ended,
    async upload(name: string, text: string) {
      const content = Readable.from([Buffer.from(text)]);
      const { path, fileId, hash } = await uploads.uploads.receiveWhole({ name, content });
      return { path, fileId, hash };
    },
    ask: (text: string, rest?: Partial<Send>) => send(text, rest).then(ended),
    streamed: (type: 'text-delta' | 'tool-output', text: string) =>
      expect
        .poll(() =>
          events(type)
            .map((event) => event.text)
            .join(''),
        )
        .toContain(text),
    /** A folder with what a crash at this moment would leave on disk. */
    afterCrash() {
      const copy = scratchFolder();
      cpSync(core.layout.dir, copy, { recursive: true });
      return copy;
    },
  };
}
