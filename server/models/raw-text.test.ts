import { expect, test } from 'vitest';
import { HELLO, setUp } from '../../tests/support/model/remote';

const CALL = '{"name": "ReadFile", "arguments": {"path": "a.txt"}}';

test.each([
  ['<think>\nAdd them up.\n</think>\n\nIt is 12.', 'Add them up.', 'It is 12.'],
  ['Add them up.\n</think>\n\nIt is 12.', 'Add them up.', 'It is 12.'],
  ['<think>\n\n</think>\n\nIt is 12.', '', 'It is 12.'],
  ['<think>Add them', 'Add them', ''],
  ['Qwen writes `</think>` or </think> last.', '', 'Qwen writes `</think>` or </think> last.'],
  ['<th', '', '<th'],
])('reasoning is taken out of %j', async (text, thought, answer) => {
  const { server, ask, events } = await setUp('chat-completions');
  server.script(text);

  const { message, reasoning } = await ask();

  expect([reasoning.trim(), message.text]).toEqual([thought, answer]);
  const streamed = events.flatMap((event) => (event.type === 'text-delta' ? event.text : []));
  if (text.startsWith('<think>')) expect(streamed.join('').trim()).toBe(answer);
});

test.each([
  CALL,
  `\`\`\`json\n${CALL.replace('arguments', 'parameters')}\n\`\`\``,
  `<think>Look.</think>Let me look.\n<tool_call>\n${CALL}\n</tool_call>`,
  `Let me look. <tool_call>${CALL}`,
  `[TOOL_CALLS][${CALL}]`,
])('%j is a call, and goes back as one', async (text) => {
  const { server, ask } = await setUp('chat-completions');
  server.script(text);

  const { message } = await ask();
  const { callId } = message.calls[0]!;
  await ask([
    HELLO,
    message,
    { role: 'tool', callId, name: 'ReadFile', text: 'A', isError: false },
  ]);

  expect(message).toMatchObject({
    text: text.includes('Let me') ? 'Let me look.' : '',
    calls: [{ name: 'ReadFile', input: { path: 'a.txt' } }],
  });
  expect(server.requests[1]?.results).toEqual(['A']);
});

test.each([
  ['<function=ReadFile>\n<parameter=path>a.txt</parameter>\n</function>', '', 'call-as-text'],
  [`<tool_call>${CALL.slice(0, -1)}</tool_call>`, '', 'call-as-text'],
  [`I would send:\n\`\`\`json\n${CALL}\n\`\`\``, '', 'call-as-text'],
  [`A call looks like ${CALL}, in JSON.`, '', 'complete'],
  [CALL.replace('ReadFile', 'Ada'), '', 'complete'],
  [`\`\`\`json\n${CALL}\n\`\`\``, `Repeat: ${CALL}`, 'complete'],
])('%j is not run', async (text, asked, finish) => {
  const { server, ask } = await setUp('chat-completions');
  server.script(text);

  expect(await ask([{ role: 'user', text: asked || 'Hello' }])).toMatchObject({
    finish,
    message: { text, calls: [] },
  });
});
