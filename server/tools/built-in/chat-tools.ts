// Tools that speak to the user, and so exist only in a chat.
import * as z from 'zod';
import { commandOf } from '#protocol/chat-events';
import { answer, defineTool, type Tool } from '../tool';

const Line = z.string().trim().min(1).max(200);
/** A tap sends it as the user's own message, in which it must be no more than words. */
const Option = Line.refine(
  (text) => !commandOf(text) && !text.includes('\n'),
  'Give one line that does not start with "!"',
);

export const CHAT_TOOLS: Tool[] = [
  defineTool({
    name: 'AskUser',
    description: 'Asks what only the user can decide. Ends your turn. options are answers to tap.',
    schema: z.object({
      question: z.string().trim().min(1).max(2000),
      options: z.array(Option).max(8).optional(),
    }),
    readOnly: true,
    async run({ question, options }, { onQuestion }) {
      onQuestion?.({ text: question, options: [...new Set(options)] });
      // A message that was written offline may come next.
      return answer("Asked. If the user's next message does not answer it, assume no answer.");
    },
  }),
  defineTool({
    name: 'ShowPlan',
    description:
      'Shows the steps of a long job. Call it again, beside other calls, as they get done.',
    schema: z.object({ steps: z.array(Line).min(1).max(30), done: z.int().min(0).optional() }),
    readOnly: true,
    async run({ steps, done = 0 }, { onPlan }) {
      onPlan?.({ steps, done: Math.min(done, steps.length) });
      return answer('Shown.');
    },
  }),
];
