import type {
  ChatEvent,
  EventOf,
  Plan,
  RunEnding,
  TokenUse,
  ToolCall,
} from '#protocol/chat-events';
import type { TurnChanges, UndoResult } from '#protocol/history';

export interface Call extends ToolCall {
  /** The latest of what it has printed while it runs. */
  output: string;
  /** By the server's clock, once a command runs. */
  startedAt?: number;
  result?: Pick<EventOf<'tool-result'>, 'text' | 'isError' | 'halted'>;
}

export interface Step {
  kind: 'step';
  reasoning: string;
  text: string;
  calls: Call[];
  /** A failure cut it off, and a retry writes it anew. */
  isBroken?: boolean;
}

export type Part = Step | { kind: 'note'; text: string } | { kind: 'compacted'; summary: string };

export interface Run {
  id: string;
  model?: string;
  parts: Part[];
  /** The step that the model is writing now. */
  streamed?: Step;
  /** What goes on while there is nothing to show. */
  activity?: string;
  /** Of each request to the model, in order. */
  usage: TokenUse[];
  contextTokens?: number;
  folder?: string;
  plan?: Plan;
  changes?: TurnChanges;
  undone?: UndoResult;
  /** Its question no longer waits. */
  isDismissed?: boolean;
  /** `at` is by the server's clock. */
  ending?: RunEnding & { at?: number };
}

export const LIVE_OUTPUT_CHARS = 20_000;

const EMPTY_STEP: Step = { kind: 'step', reasoning: '', text: '', calls: [] };
const SETTLED = { streamed: undefined, activity: undefined };

export function startRun({ runId, model, contextTokens, folder }: EventOf<'run-started'>): Run {
  return { id: runId, model, contextTokens, folder, parts: [], usage: [] };
}

export function advanceRun(run: Run, event: ChatEvent): Run {
  switch (event.type) {
    case 'text-delta':
      return withStreamed(run, 'text', event.text);
    case 'reasoning-delta':
      return withStreamed(run, 'reasoning', event.text);
    case 'call-forming':
      return { ...run, activity: 'Preparing the next step' };
    case 'waiting':
      return { ...run, ...SETTLED, activity: event.text };
    case 'reply': {
      const calls = event.calls.map((call) => ({ ...call, output: '' }));
      const { reasoning, text, isBroken, usage } = event;
      return withPart(run, { kind: 'step', reasoning, text, calls, isBroken }, usage);
    }
    case 'command-started':
      return withCall(run, event.callId, () => ({ startedAt: event.at }));
    case 'tool-output':
      return withCall(run, event.callId, ({ output }) => ({
        output: (output + event.text).slice(-LIVE_OUTPUT_CHARS),
      }));
    case 'tool-result':
      return withCall(run, event.callId, () => ({ output: '', result: event }));
    case 'note':
      return { ...run, parts: [...run.parts, { kind: 'note', text: event.text }] };
    case 'plan':
      return { ...run, plan: event.plan };
    case 'compacted':
      return withPart(run, { kind: 'compacted', summary: event.summary }, event.usage);
    case 'turn-changes':
      return { ...run, changes: event.changes };
    case 'turn-undone':
      return { ...run, undone: event.result };
    case 'run-ended':
      return { ...run, ...SETTLED, ending: event };
    case 'question-dismissed':
      return { ...run, isDismissed: true };
    default:
      return run;
  }
}

/** Calls run one at a time, so it is the first that has no result. */
export function runningCall(run: Run): Call | undefined {
  if (run.ending) return undefined;
  return run.parts.flatMap(callsOf).find((call) => !call.result);
}

function callsOf(part: Part): Call[] {
  return part.kind === 'step' ? part.calls : [];
}

function withStreamed(run: Run, field: 'text' | 'reasoning', text: string): Run {
  const step = run.streamed ?? EMPTY_STEP;
  return { ...run, activity: undefined, streamed: { ...step, [field]: step[field] + text } };
}

function withPart(run: Run, part: Part, used?: TokenUse): Run {
  const usage = used ? [...run.usage, used] : run.usage;
  return { ...run, ...SETTLED, usage, parts: [...run.parts, part] };
}

function withCall(run: Run, callId: string, change: (call: Call) => Partial<Call>): Run {
  const isIt = (call: Call): boolean => call.callId === callId;
  const parts = run.parts.map((part) => {
    if (!callsOf(part).some(isIt)) return part;
    const calls = callsOf(part).map((call) => (isIt(call) ? { ...call, ...change(call) } : call));
    return { ...part, calls };
  });
  return { ...run, ...SETTLED, parts };
}
