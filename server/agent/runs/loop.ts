import type { RunEnding, ToolCall } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';
import { notice } from '../conversations/app-tags';
import { ContextOverflow, type Model, type Reply } from '../../models/model';
import { fitContext } from './compaction';
import type { Instructions } from './instructions';
import type { Run } from './run';

export const STEP_LIMIT = 50;
/** Each overflow lowers the model's known limit, so a few tries find the real one. */
const OVERFLOW_TRIES = 8;

const EMPTY = {
  reminder: 'Your reply was empty. Go on, or tell the user the result.',
  cause: 'The model sent an empty reply.',
};
const CALL_AS_TEXT = {
  reminder:
    'You wrote a tool call as text, so nothing ran. Make a real tool call, or answer in words.',
  cause:
    'The model wrote a tool call as text, so nothing ran. Its server may lack support for its tools.',
};

/** Asks the model, runs the tools it calls, and asks again, until it calls none. */
export async function runLoop(
  run: Run,
  model: Model,
  instructions: Instructions,
): Promise<RunEnding> {
  if (run.transcript.read().at(-1)?.role === 'assistant') {
    run.transcript.add(run.id, notice('Your reply was cut short. Go on from where it ends.'));
  }
  let wasReminded = false;
  for (let step = 1; step <= STEP_LIMIT && !run.earlyEnding(); step++) {
    const reply = await ask(run, model, instructions);
    const { text, calls } = reply.message;
    run.recordReply(reply);
    for (const call of calls) await run.callTool(call, refusalOf(call, reply));
    run.signal.throwIfAborted();
    if (calls.length > 0) {
      wasReminded = false;
      continue;
    }

    if (reply.finish === 'output-limit')
      return paused("The reply reached the model's length limit.");
    const slip = reply.finish === 'call-as-text' ? CALL_AS_TEXT : text.trim() ? undefined : EMPTY;
    if (!slip) return { outcome: 'done' };
    if (wasReminded || (slip === EMPTY && step === 1)) throw failure(slip.cause);
    // The same request would get the same reply.
    run.transcript.add(run.id, notice(slip.reminder));
    wasReminded = true;
  }
  return run.earlyEnding() ?? paused(`The agent paused after ${STEP_LIMIT} steps.`);
}

async function ask(run: Run, model: Model, instructions: Instructions): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    run.meter?.assertAffordable();
    try {
      const messages = await fitContext(run, model, instructions);
      return await model.respond({ ...instructions, messages }, run);
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      if (tries < OVERFLOW_TRIES) continue;
      // The user may now give a local server more room, and Retry must find it.
      model.forgetContextSize();
      throw error;
    }
  }
}

/** The result for a call whose arguments did not arrive as a JSON object. */
function refusalOf({ input }: ToolCall, { finish }: Reply): ToolResult | undefined {
  if (typeof input !== 'string') return undefined;
  const why =
    finish === 'output-limit'
      ? 'the call was cut off by your output limit. Do the work in smaller parts.'
      : 'the arguments are not a valid JSON object.';
  return { text: `Not run: ${why}`, isError: true };
}

function paused(message: string): RunEnding {
  return { outcome: 'step-limit', problem: { code: 'step-limit', message } };
}

function failure(cause: string): HoldallError {
  return new HoldallError('model-failed', `${cause} Retry, or put the request another way.`);
}
