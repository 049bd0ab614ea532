import { expect, test } from 'vitest';
import type { ChatEvent } from '#protocol/chat-events';
import { LIVE_OUTPUT_CHARS, runningCall } from './run';
import {
  activeRun,
  advance,
  branchThrough,
  EMPTY_TRANSCRIPT,
  versionsOf,
  type Turn,
} from './transcript';

const fold = (...events: ChatEvent[]) => events.reduce(advance, EMPTY_TRANSCRIPT);
const message = (id: string, replaces?: string): ChatEvent => ({
  type: 'message',
  messageId: id,
  text: id,
  attachments: [],
  replaces,
});
const start = (
  runId: string,
  messageId: string,
  cause = 'message',
  follows: string | null = null,
) => ({ type: 'run-started', runId, messageId, cause, follows }) as ChatEvent;
const reply = (runId: string, text: string, ...callIds: string[]): ChatEvent => ({
  type: 'reply',
  runId,
  text,
  reasoning: '',
  calls: callIds.map((callId) => ({ callId, name: 'ExecuteCommand', input: {} })),
});
const end = (runId: string): ChatEvent => ({ type: 'run-ended', runId, outcome: 'done' });
const turn = (id: string, follows?: string) => [
  message(id),
  start(id, id, 'message', follows),
  reply(id, `re ${id}`),
  end(id),
];

test('C3 a message is queued until its run starts, and then takes that place', () => {
  const busy = fold(message('a'), start('a', 'a'), message('b'), message('c'));
  expect(busy.queue.map(({ id }) => id)).toEqual(['b', 'c']);

  const later = [end('a'), { type: 'message-withdrawn', messageId: 'b' } as const, start('c', 'c')];
  const { turns, queue } = later.reduce(advance, busy);
  expect(turns.map(({ message }) => message.id)).toEqual(['a', 'c']);
  expect(queue).toEqual([]);
});

test('C3 streamed text is replaced by the whole reply, or by a new attempt', () => {
  const delta = (text: string): ChatEvent => ({ type: 'text-delta', runId: 'a', text });
  const streaming = fold(message('a'), start('a', 'a'), delta('Hel'), delta('lo'));
  expect(activeRun(streaming)?.streamed?.text).toBe('Hello');

  const retrying = activeRun(advance(streaming, { type: 'waiting', runId: 'a', text: 'Busy' }));
  expect(retrying).toMatchObject({ streamed: undefined, activity: 'Busy' });

  const replied = activeRun(advance(streaming, reply('a', 'Hello!')));
  expect(replied).toMatchObject({ streamed: undefined, parts: [{ text: 'Hello!' }] });
});

test('a flood of output keeps its end, and calls run in order', () => {
  const flooded = fold(message('a'), start('a', 'a'), reply('a', '', 'one', 'two'), {
    type: 'tool-output',
    runId: 'a',
    callId: 'one',
    text: `${'x'.repeat(1e6)}end`,
  });
  const { output } = runningCall(activeRun(flooded)!)!;
  expect([output.length, output.slice(-3)]).toEqual([LIVE_OUTPUT_CHARS, 'end']);

  const result = { runId: 'a', callId: 'one', text: 'ok', isError: false, images: 0 };
  const next = advance(flooded, { type: 'tool-result', ...result });
  expect(runningCall(activeRun(next)!)?.callId).toBe('two');
});

const ids = (turns: Turn[]) => turns.map(({ id }) => id).join('');

test('C7 an edit and a retry each start a branch', () => {
  const transcript = fold(
    ...turn('a'),
    ...turn('b', 'a'),
    ...turn('c', 'b'),
    message('B', 'b'),
    start('B', 'B', 'message', 'a'),
    start('more', 'B', 'continue', 'B'),
    start('R', 'B', 'retry', 'a'),
  );

  const shown = branchThrough(transcript);
  const { edits, answers } = versionsOf(transcript, shown[1]!);
  expect([shown, edits, answers].map(ids)).toEqual(['aR', 'bR', 'BR']);
  expect(answers[0]?.runs).toHaveLength(2);
  expect(ids(branchThrough(transcript, 'b'))).toBe('abc');

  const onward = [message('d'), start('d', 'd', 'message', 'c')].reduce(advance, transcript);
  expect(ids(branchThrough(onward))).toBe('abcd');
});

test('the queue is refilled behind an edit, and a deleted chat starts over', () => {
  const edited = fold(...turn('a'), message('q'), message('A', 'a'), message('q'));
  expect(edited.queue.map(({ id }) => id)).toEqual(['A', 'q']);

  const revived = advance(edited, { ...message('new'), startsOver: true } as ChatEvent);
  expect(revived).toMatchObject({ turns: [], queue: [{ id: 'new' }] });
});

test('an event leaves other turns as they are, and an unknown kind changes nothing', () => {
  const before = fold(...turn('a'), message('b'), start('b', 'b'));
  expect(advance(before, reply('b', 'new')).turns[0]).toBe(before.turns[0]);
  for (const unknown of [{ type: 'from-the-future', runId: 'b' }, { type: 'also-new' }]) {
    expect(advance(before, unknown as unknown as ChatEvent)).toEqual(before);
  }
});
