// Puts a user's message into words for the model, with its attachments as they are by now (C2).
import pLimit from 'p-limit';
import type { Attachment } from '#protocol/attachments';
import { commandOf } from '#protocol/chat-events';
import { isWithin, nameOf, seenFrom } from '#protocol/paths';
import { splitQuotes } from '#protocol/quotes';
import type { ModelMessage } from '../../models/model';
import type { ToolCaller } from '../../tools/tool';
import { fromApp, notice } from '../conversations/app-tags';
import type { StoredMessage } from '../conversations/message-table';
import { describeQuote, followQuotes } from '../conversations/quotes';
import type { AgentDeps } from '../deps';
import { driftOf, listAttachments, warningsOf } from './attachment-text';

export interface Delivery {
  messages: ModelMessage[];
  /** By message id: the attachments as the model now knows them. */
  told: Map<string, Attachment[]>;
}

/** How many of a conversation's latest attachments are checked before each run. */
const WATCHED_ATTACHMENTS = 200;
const RESOLVED_AT_ONCE = 16;

export async function deliver(
  { id, text, attachments: sent, viewing }: StoredMessage,
  call: ToolCaller,
  deps: AgentDeps,
  top: string,
): Promise<Delivery & { warnings: string[] }> {
  const attachments = await resolveAgain(sent, deps, top);
  const command = commandOf(text);
  const messages: ModelMessage[] = [];
  const { quotes, typed } = splitQuotes(await followQuotes(text, call.projectId, deps));
  const skill = await readSkill(typed, call, deps);
  if (skill) messages.push(notice(`The user asks you to use this skill:\n\n${skill}`));
  if (attachments.length > 0) {
    messages.push(fromApp('attachments', await listAttachments(attachments, deps.workspace, top)));
  }
  const pointing = quotes.map(({ path, place }) =>
    describeQuote({ path: seenFrom(top, [path])[0] ?? nameOf(path), place }),
  );
  const [open] = seenFrom(top, viewing ? [viewing] : []);
  if (open && quotes.length === 0) pointing.push(`The user has ${open} open.`);
  if (pointing.length > 0 && !command) messages.push(notice(pointing.join('\n\n')));
  if (command) messages.push(notice(`The user ran this command:\n${command}`));
  else if (typed.trim()) messages.push({ role: 'user', text: typed });
  return { messages, told: new Map([[id, attachments]]), warnings: warningsOf(attachments) };
}

/** What has happened to the attachments of earlier messages, each thing told once. */
export async function catchUp(
  earlier: StoredMessage[],
  deps: AgentDeps,
  top: string,
): Promise<Delivery> {
  const told: Delivery['told'] = new Map();
  const lines = new Set<string>();
  let room = WATCHED_ATTACHMENTS;
  for (const { id, attachments } of earlier) {
    const watched = attachments.slice(0, room);
    room -= watched.length;
    const now = await resolveAgain(watched, deps, top);
    const drifts = watched.flatMap((before, at) => driftOf(before, now[at] ?? before, top) ?? []);
    const hasMoved = now.some(({ path }, at) => path !== watched[at]?.path);
    if (drifts.length > 0 || hasMoved) told.set(id, [...now, ...attachments.slice(now.length)]);
    for (const drift of drifts) lines.add(drift);
  }
  const text = ['About files attached earlier:', ...lines].join('\n');
  return { messages: lines.size > 0 ? [notice(text)] : [], told };
}

/** One that has left `top`, the folder of the chat's project, is missing. */
function resolveAgain(
  known: Attachment[],
  { attachments }: AgentDeps,
  top: string,
): Promise<Attachment[]> {
  return pLimit(RESOLVED_AT_ONCE).map(known, async (before) => {
    const missing: Attachment = { ...before, state: 'missing' };
    const now = await attachments.resolve(before).catch(() => missing);
    if (!isWithin(now.path, top)) return missing;
    return { ...now, renamedFrom: before.renamedFrom ?? now.renamedFrom };
  });
}

/** A message may start with a slash for other reasons, so an unknown name is no error. */
async function readSkill(
  text: string,
  call: ToolCaller,
  { toolbox }: AgentDeps,
): Promise<string | undefined> {
  const name = /^\/([\p{L}\p{N}-]+)(\s|$)/u.exec(text.trim())?.[1];
  const result = name
    ? await toolbox.call('ReadSkill', { name }, { ...call, isDirect: true })
    : undefined;
  return result?.isError ? undefined : result?.text;
}
