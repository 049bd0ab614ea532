import { Holdall } from './holdall';
import { duration, interleave, times, type Benchmark } from './report';
import { writeSmallFiles } from './samples';

const MOST_SLOWDOWN = 12;
const LONGEST_TASK_MS = 100;

export const manyFiles: Benchmark = async (scope, rounds) => {
  const folder = scope.folder();
  const holdall = await Holdall.open(scope);
  // The browser reports the tasks that last 50 ms or more.
  const longTasks = await holdall.tab.page.evaluateHandle(() => {
    const lengths: number[] = [];
    new PerformanceObserver((list) => {
      for (const task of list.getEntries()) lengths.push(task.duration);
    }).observe({ type: 'longtask' });
    return lengths;
  });
  const longest = new Map<number, number>();
  const lap = (count: number) => async () => {
    const elapsed = await holdall.upload(writeSmallFiles(folder, count));
    const lengths = await longTasks.evaluate((lengths) => lengths.splice(0));
    longest.set(count, Math.max(longest.get(count) ?? 0, ...lengths));
    await holdall.clear();
    return elapsed;
  };

  const { few, many } = await interleave(rounds, { few: lap(1000), many: lap(10_000) });
  const task = longest.get(1000)!;
  return [
    {
      work: '10,000 files against 1,000',
      result: `${times(many / few)}: ${duration(many)} against ${duration(few)}`,
      target: `≤ ${MOST_SLOWDOWN}×`,
      isMet: many / few <= MOST_SLOWDOWN,
    },
    {
      work: 'The longest main-thread task in any upload of 1,000 files',
      result: task > 0 ? duration(task) : 'under 50 ms',
      target: `≤ ${LONGEST_TASK_MS} ms`,
      isMet: task <= LONGEST_TASK_MS,
    },
  ];
};
