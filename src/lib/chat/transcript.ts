// Folds a conversation's log into what the chat shows. Whatever an event leaves alone keeps its
// identity, so a streamed word redraws one paragraph however long the chat is.
import type { Attachment } from '#protocol/attachments';
import type { ChatEvent, EventOf } from '#protocol/chat-events';
import { advanceRun, startRun, type Run } from './run';

export interface Message {
  id: string;
  text: string;
  attachments: Attachment[];
}

/** A message and the runs that answer it. */
export interface Turn {
  message: Message;
  runs: Run[];
}

export interface Transcript {
  turns: Turn[];
  /** Messages that the server has, and whose run has not started. */
  queue: Message[];
}

export const EMPTY_TRANSCRIPT: Transcript = { turns: [], queue: [] };

export function advance(transcript: Transcript, event: ChatEvent): Transcript {
  switch (event.type) {
    case 'message': {
      const { turns, queue } = event.replaces ? cutAt(transcript, event.replaces) : transcript;
      const message = { id: event.messageId, text: event.text, attachments: event.attachments };
      return { turns, queue: [...queue, message] };
    }
    case 'message-withdrawn':
      return { ...transcript, queue: transcript.queue.filter(({ id }) => id !== event.messageId) };
    case 'run-started':
      return withNewRun(transcript, event);
    default:
      return withRunAdvanced(transcript, event);
  }
}

export function activeRun({ turns }: Transcript): Run | undefined {
  const run = turns.at(-1)?.runs.at(-1);
  return run?.ending ? undefined : run;
}

export function holdsMessage({ turns, queue }: Transcript, id: string): boolean {
  return queue.some((message) => message.id === id) || turns.some((turn) => turn.message.id === id);
}

function cutAt({ turns, queue }: Transcript, messageId: string): Transcript {
  const turn = turns.findIndex(({ message }) => message.id === messageId);
  if (turn >= 0) return { turns: turns.slice(0, turn), queue: [] };
  const queued = queue.findIndex(({ id }) => id === messageId);
  return { turns, queue: queued >= 0 ? queue.slice(0, queued) : queue };
}

function withNewRun({ turns, queue }: Transcript, event: EventOf<'run-started'>): Transcript {
  const run = startRun(event);
  const message = queue.find(({ id }) => id === event.messageId);
  if (message) {
    const rest = queue.filter((other) => other !== message);
    return { turns: [...turns, { message, runs: [run] }], queue: rest };
  }
  const turn = turns.findLast(({ message }) => message.id === event.messageId);
  if (!turn) return { turns, queue };
  const earlier = event.cause === 'retry' ? onlyTheirChanges(turn.runs) : turn.runs;
  return { turns: replace(turns, turn, { ...turn, runs: [...earlier, run] }), queue };
}

/** A retry takes back an answer but not what it did to files, so that stays open to undo. */
function onlyTheirChanges(runs: Run[]): Run[] {
  return runs.filter((run) => run.changes).map((run) => ({ ...run, parts: [] }));
}

function withRunAdvanced(transcript: Transcript, event: ChatEvent & { runId: string }): Transcript {
  const isIt = (run: Run): boolean => run.id === event.runId;
  const turn = transcript.turns.findLast(({ runs }) => runs.some(isIt));
  if (!turn) return transcript;
  const runs = turn.runs.map((run) => (isIt(run) ? advanceRun(run, event) : run));
  return { ...transcript, turns: replace(transcript.turns, turn, { ...turn, runs }) };
}

function replace<T>(items: T[], old: T, fresh: T): T[] {
  return items.with(items.lastIndexOf(old), fresh);
}
