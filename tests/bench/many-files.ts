import { Holdall } from './holdall';
import { duration, interleave, times, type Benchmark } from './report';
import { writeSmallFiles } from './samples';

const MOST_SLOWDOWN = 12;
const LONGEST_TASK_MS = 100;

export const manyFiles: Benchmark = async (scope, rounds) => {
  const folder = scope.folder();
  const holdall = await Holdall.open(scope);
  // The browser reports the tasks that last 50 ms or more. In the one that ends with the picker's
  // `change` event it builds the list of files, before any script can run.
  const longTasks = await holdall.tab.page.evaluateHandle(() => {
    const tasks: { before: number; after: number }[] = [];
    let pickedAt = 0;
    addEventListener('change', () => (pickedAt = performance.now()), { capture: true });
    new PerformanceObserver((list) => {
      for (const { startTime, duration } of list.getEntries()) {
        const before = Math.min(duration, Math.max(0, pickedAt - startTime));
        tasks.push({ before, after: duration - before });
      }
    }).observe({ type: 'longtask' });
    return tasks;
  });
  const tasks: { before: number; after: number }[] = [];
  const lap = (count: number) => async () => {
    const elapsed = await holdall.upload(writeSmallFiles(folder, count));
    const seen = await longTasks.evaluate((tasks) => tasks.splice(0));
    if (count === 1000) tasks.push(...seen);
    await holdall.clear();
    return elapsed;
  };

  const { few, many } = await interleave(rounds, { few: lap(1000), many: lap(10_000) });
  const task = Math.max(0, ...tasks.map(({ after }) => after));
  const listing = Math.max(0, ...tasks.map(({ before }) => before));
  return [
    {
      work: '10,000 files against 1,000',
      result: `${times(many / few)}: ${duration(many)} against ${duration(few)}`,
      target: `≤ ${MOST_SLOWDOWN}×`,
      isMet: many / few <= MOST_SLOWDOWN,
    },
    {
      work: 'The longest main-thread task in any upload of 1,000 files',
      result: task >= 50 ? duration(task) : 'under 50 ms',
      target: `≤ ${LONGEST_TASK_MS} ms`,
      isMet: task <= LONGEST_TASK_MS,
    },
    { work: "Chromium's own task that lists them, before the upload", result: duration(listing) },
  ];
};
