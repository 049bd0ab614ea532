// Folds a conversation's log into what the chat shows. Whatever an event leaves alone keeps its
// identity, so a streamed word redraws one paragraph however long the chat is.
import type { Attachment } from '#protocol/attachments';
import type { ChatEvent, EventOf } from '#protocol/chat-events';
import { advanceRun, startRun, type Run } from './run';

export interface Message {
  id: string;
  text: string;
  attachments: Attachment[];
  /** The message that this is an edit of. */
  replaces?: string;
  steer?: boolean;
  /** It brought the chat back after that was deleted. */
  startsOver?: boolean;
}

/** A message and one answer to it, which takes several runs if it was continued. */
export interface Turn {
  /** That of its first run. */
  id: string;
  /** The turn before it. Edits and retries follow the same turn as their original (C7). */
  follows?: string;
  message: Message;
  runs: Run[];
}

export interface Transcript {
  /** Of every branch, in the order that they started. */
  turns: Turn[];
  /** The turn of the latest run. */
  latestId?: string;
  /** Messages that the server has, and whose run has not started. */
  queue: Message[];
}

export const EMPTY_TRANSCRIPT: Transcript = { turns: [], queue: [] };

export function advance(transcript: Transcript, event: ChatEvent): Transcript {
  switch (event.type) {
    case 'message':
      return withMessage(event.startsOver ? EMPTY_TRANSCRIPT : transcript, event);
    case 'message-withdrawn':
      return { ...transcript, queue: transcript.queue.filter(({ id }) => id !== event.messageId) };
    case 'run-started':
      return withNewRun(transcript, event);
    default:
      return withRunAdvanced(transcript, event);
  }
}

export function latestRun({ turns, latestId }: Transcript): Run | undefined {
  return turns.findLast(({ id }) => id === latestId)?.runs.at(-1);
}

export function activeRun(transcript: Transcript): Run | undefined {
  const run = latestRun(transcript);
  return run?.ending ? undefined : run;
}

export function holdsMessage({ turns, queue }: Transcript, id: string): boolean {
  return queue.some((message) => message.id === id) || turns.some((turn) => turn.message.id === id);
}

/** From the first turn through `turnId`, and on to the newest turn that this leads to. */
export function branchThrough({ turns, latestId }: Transcript, turnId = latestId): Turn[] {
  const reached = new Set([turnId]);
  let wanted = turnId;
  for (const { id, follows } of turns) {
    if (follows && reached.has(follows)) reached.add((wanted = id));
  }
  const branch: Turn[] = [];
  for (const turn of turns.toReversed()) {
    if (turn.id !== wanted) continue;
    branch.push(turn);
    wanted = turn.follows;
  }
  return branch.reverse();
}

/** The turns that ‹ and › lead to: one for each wording of the message, and each answer to this one. */
export function versionsOf({ turns }: Transcript, turn: Turn): Record<'edits' | 'answers', Turn[]> {
  const rivals = turns.filter(({ follows }) => follows === turn.follows);
  const byMessage = new Map([...rivals, turn].map((rival) => [rival.message.id, rival]));
  const answers = rivals.filter(({ message }) => message.id === turn.message.id);
  return { edits: [...byMessage.values()], answers };
}

function withMessage(transcript: Transcript, event: EventOf<'message'>): Transcript {
  const { messageId: id, text, attachments, replaces, steer, startsOver } = event;
  const { queue } = transcript;
  const at = queue.findIndex((queued) => queued.id === replaces);
  const ahead = replaces ? queue.slice(0, Math.max(at, 0)) : queue;
  return {
    ...transcript,
    queue: [...ahead, { id, text, attachments, replaces, steer, startsOver }],
  };
}

function withNewRun(transcript: Transcript, event: EventOf<'run-started'>): Transcript {
  const { turns } = transcript;
  const run = startRun(event);
  const queued = transcript.queue.find(({ id }) => id === event.messageId);
  const message = queued ?? turns.findLast((turn) => turn.message.id === event.messageId)?.message;
  if (!message) return transcript;

  const queue = transcript.queue.filter((other) => other !== queued);
  const before = turnOfRun(turns, event.follows);
  if (event.cause === 'continue' && before) {
    const continued = { ...before, runs: [...before.runs, run] };
    return { turns: replace(turns, before, continued), latestId: before.id, queue };
  }
  const turn = { id: run.id, follows: before?.id, message, runs: [run] };
  return { turns: [...turns, turn], latestId: turn.id, queue };
}

function withRunAdvanced(transcript: Transcript, event: ChatEvent & { runId: string }): Transcript {
  const turn = turnOfRun(transcript.turns, event.runId);
  if (!turn) return transcript;
  const runs = turn.runs.map((run) => (run.id === event.runId ? advanceRun(run, event) : run));
  return { ...transcript, turns: replace(transcript.turns, turn, { ...turn, runs }) };
}

function turnOfRun(turns: Turn[], runId: string | null): Turn | undefined {
  return turns.findLast(({ runs }) => runs.some(({ id }) => id === runId));
}

function replace<T>(items: T[], old: T, fresh: T): T[] {
  return items.with(items.lastIndexOf(old), fresh);
}
