import { expect, onTestFinished, test, vi } from 'vitest';
import { Rush } from './rush';

/** Waits out a rush in which uploads go on for `lastsMs`, by a clock that the test moves. */
async function waitDuring(lastsMs: number) {
  const rush = new Rush();
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  rush.prolong();
  const ticking = setInterval(() => (now += 150) <= lastsMs && rush.prolong(), 1);
  await rush.over().finally(() => clearInterval(ticking));
  return { now, isOn: rush.isOn };
}

test('background work waits until uploads have stopped coming', async () => {
  expect((await waitDuring(3000)).now).toBeGreaterThan(3000);
});

test('uploads that never stop do not put it off for good', async () => {
  expect((await waitDuring(Infinity)).isOn).toBe(true);
});
