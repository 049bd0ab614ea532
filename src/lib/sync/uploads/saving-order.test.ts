import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '#protocol/clock';
import { inSavingOrder } from './saving-order';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** The order of six batches, and when the last was given, beside a sender that reads them, and then lands the file, at these times. */
async function orderBeside(readAt: number[], { closesAt = Infinity } = {}) {
  const sender = {
    isSending: () => Date.now() < closesAt,
    hasRead: (batch: number) => Date.now() >= readAt[batch],
    isDone: () => Date.now() >= readAt[6],
  };
  const order: number[] = [];
  const saving = (async () => {
    for await (const batch of inSavingOrder([0, 1, 2, 3, 4, 5], sender, systemClock)) {
      order.push(batch);
    }
  })();
  await Promise.all([saving, vi.runAllTimersAsync()]);
  return { order, endedAt: Date.now() };
}

test('U2 saving waits for a fast sender, through a short hiccup too', async () => {
  const { order } = await orderBeside([0, 100, 200, 600, 700, 800, 900]);
  expect(order).toEqual([0]);
});

test('U2 a file that is all sent, but does not land, is saved', async () => {
  expect(await orderBeside([0, 0, 0, 0, 0, 0])).toEqual({
    order: [0, 5, 4, 3, 2, 1],
    endedAt: 500,
  });
});

test('U2 saving waits half a second for a slow sender, then goes from the end', async () => {
  expect(await orderBeside([0, 1300, 2600])).toEqual({ order: [0, 5, 4, 3, 2, 1], endedAt: 500 });
});

test('U2 a fast start earns a sender that stalls no longer wait', async () => {
  expect(await orderBeside([0, 0, 0, 0])).toEqual({ order: [0, 5, 4, 3, 2, 1], endedAt: 500 });
});

test('U2 a sender that is always a little late is left behind', async () => {
  const saved = await orderBeside([0, 400, 800, 1200, 1600, 2000, 2400]);
  expect(saved).toEqual({ order: [0, 5, 4, 3, 2, 1], endedAt: 760 });
});

test('U2 saving does not wait without a connection', async () => {
  const saved = await orderBeside([], { closesAt: 0 });
  expect(saved).toEqual({ order: [0, 5, 4, 3, 2, 1], endedAt: 0 });
});
