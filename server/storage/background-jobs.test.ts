import { once } from 'node:events';
import type { Logger } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { BackgroundJobs } from './background-jobs';

const warn = vi.fn();
let jobs: BackgroundJobs;

beforeEach(() => {
  vi.useFakeTimers();
  warn.mockClear();
  jobs = new BackgroundJobs({ warn } as unknown as Logger);
});
afterEach(() => void vi.useRealTimers());

test('a repeated job goes on after a failure, which is logged, and ends at close', async () => {
  const err = new Error('No room');
  const job = vi.fn().mockRejectedValueOnce(err).mockResolvedValue(undefined);
  jobs.every(100, 'prune', job);
  await vi.advanceTimersByTimeAsync(350);
  await jobs.close();
  await vi.advanceTimersByTimeAsync(1000);
  expect(job).toHaveBeenCalledTimes(3);
  expect(warn.mock.calls).toEqual([[{ err }, 'Could not prune']]);
});

test('a delayed job waits for as long as it is put off', async () => {
  const job = vi.fn().mockResolvedValue(undefined);
  const putOff = jobs.after(100, 'copy', job);
  await vi.advanceTimersByTimeAsync(90);
  putOff();
  await vi.advanceTimersByTimeAsync(90);
  expect(job).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(job).toHaveBeenCalledOnce();
});

test('closing stops a long job quietly, waits for it, and takes no new one', async () => {
  const steps: string[] = [];
  void jobs.run('index', async (signal) => {
    await once(signal, 'abort');
    steps.push('stopped');
    signal.throwIfAborted();
  });
  await vi.advanceTimersByTimeAsync(0);
  await jobs.close();
  await jobs.run('index', async () => steps.push('late'));
  expect(steps).toEqual(['stopped']);
  expect(warn).not.toHaveBeenCalled();
});
