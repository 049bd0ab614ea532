// What a conversation's log holds (C3). Reading it from the start gives the whole chat.
//
// A `message` waits until a `run-started` names it, and belongs at that place in the chat: until
// then it is a queued follow-up. One run is active at a time, and its lasting events come as
//
//   run-started, then any of note | plan | compacted | reply | tool-result, turn-changes?, run-ended
//
// Every call of a `reply` gets its `tool-result`, and every run its `run-ended`, after Stop or a
// crash too. Messages are sent, and conversations renamed and deleted, as operations. The rest is
// HTTP, answered with 204:
//
//   POST   /api/conversations/:id/stop      ends the run or its question; a queued message goes next
//   POST   /api/conversations/:id/continue  goes on from where the last run ended
//   POST   /api/conversations/:id/retry     the same, but a run that ended `done` gets a rival
//   DELETE /api/conversations/:id/queue/:messageId   takes back a queued message
//
// The first three take `?run=ID`, to act on that run and not on the latest.
// Continue and retry take `?connection=ID`, which makes that model the conversation's.
// Continue and retry give `conflict` while a run is active, and `no-model` without a model.
import type { Attachment } from './attachments';
import type { LogEntry } from './conversations';
import type { Problem } from './errors';
import type { TurnChanges, UndoResult } from './history';

export interface ToolCall {
  /** Unique in the conversation. An approval names it too. */
  callId: string;
  name: string;
  /** The tool's parameters, or the raw text where the model wrote no valid JSON. */
  input: unknown;
}

/** Of one request to the model. `input` counts the whole prompt, its cached part included. */
export interface TokenUse {
  input: number;
  cached: number;
  /** The part of `input` that was put in the cache, which some providers charge more for. */
  cacheWritten?: number;
  output: number;
}

/** The user answers with their next message, which may be one of the options. */
export interface AgentQuestion {
  text: string;
  options: string[];
}

/** The first `done` of the steps are done. */
export interface Plan {
  steps: string[];
  done: number;
}

/** Offer Retry after `failed` and `no-model`, and Continue after the other unfinished ones. */
export type RunEnding =
  /** `steered`: it made way for a message with `steer`, whose run takes the job over. */
  | { outcome: 'done' | 'stopped' | 'interrupted' | 'steered' }
  | { outcome: 'asked'; question: AgentQuestion }
  /** `problem.message` gives the cause and what to do. */
  | { outcome: 'step-limit' | 'failed' | 'no-model'; problem: Problem };

export type LastingEvent =
  | {
      type: 'message';
      /** That of the operation which sent it, so it takes the place of the outbox's copy. */
      messageId: string;
      text: string;
      attachments: Attachment[];
      /**
       * Edit and resend: it starts a branch beside that message. Whatever was queued behind that
       * one leaves the queue, and is logged again after this.
       */
      replaces?: string;
      /** The conversation was deleted, and this message brought it back: forget all before it. */
      startsOver?: boolean;
      steer?: boolean;
    }
  | { type: 'message-withdrawn'; messageId: string }
  | {
      type: 'run-started';
      runId: string;
      messageId: string;
      /** `continue` adds to the message's earlier runs; `retry` starts a branch beside them. */
      cause: 'message' | 'continue' | 'retry';
      /** The run before it on its branch, or null for none. */
      follows: string | null;
      /** Of its project. The paths in its calls and replies start there. */
      folder?: string;
      /** Absent for a `!command`, and when no model is connected. */
      model?: string;
      contextTokens?: number;
    }
  /**
   * One step of the model, whole, or as far as it got before Stop. Any part may be empty.
   * A `!command` shows as a reply with one call.
   */
  | {
      type: 'reply';
      runId: string;
      reasoning: string;
      text: string;
      /** They run one at a time, in this order. */
      calls: ToolCall[];
      usage?: TokenUse;
      /** Takes the place of the size at the run's start, when the server had not yet been asked. */
      contextTokens?: number;
      /** What had streamed before a failure. The model does not see it. */
      isBroken?: boolean;
    }
  | {
      type: 'tool-result';
      runId: string;
      callId: string;
      text: string;
      isError: boolean;
      /** How many images came with it for the model. */
      images: number;
      /** Why the call did not do all that it was asked, where that is no fault of its own. */
      halted?: 'stopped' | 'denied' | 'blocked';
    }
  /** A sentence for the user: an attachment changed or vanished, the model takes no images. */
  | { type: 'note'; runId: string; text: string }
  /** Takes the place of the turn's earlier plan. */
  | { type: 'plan'; runId: string; plan: Plan }
  /** From here on the model sees this summary in place of what came before. */
  | { type: 'compacted'; runId: string; summary: string; usage?: TokenUse }
  /** Only where the run changed something. */
  | { type: 'turn-changes'; runId: string; changes: TurnChanges }
  | ({ type: 'run-ended'; runId: string } & RunEnding)
  /** The question that the run ended on no longer waits for an answer. */
  | { type: 'question-dismissed'; runId: string }
  /** May come at any later time, and more than once for a run. */
  | { type: 'turn-undone'; runId: string; result: UndoResult };

/**
 * What is shown only while it happens. The run's next `reply`, `tool-result`, `compacted`,
 * `waiting` or `run-ended` takes the place of all that was streamed before it.
 */
export type TransientEvent =
  | { type: 'text-delta' | 'reasoning-delta'; runId: string; text: string }
  /** The model is writing a call, which can take long for a large file. */
  | { type: 'call-forming'; runId: string; name: string }
  | { type: 'command-started'; runId: string; callId: string; at: number }
  /** Append it. A flood is thinned out, so there may be gaps. */
  | { type: 'tool-output'; runId: string; callId: string; text: string }
  /** Why nothing streams: a pause before a new attempt, or compaction. Over at the next event. */
  | { type: 'waiting'; runId: string; text: string; until?: number };

export type ChatEvent = LastingEvent | TransientEvent;
export type EventOf<Type extends ChatEvent['type']> = ChatEvent & { type: Type };

/** A newer server may log more kinds than these: pass over what you do not know. */
export function eventOf(entry: LogEntry): ChatEvent {
  return entry.event as ChatEvent;
}

/** The shell command in a `!command` message. `![alt](image)` is Markdown, not a command. */
export function commandOf(text: string): string | undefined {
  return /^!(?![![])\s*(\S.*)$/s.exec(text.trim())?.[1];
}
