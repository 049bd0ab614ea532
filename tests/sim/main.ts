// `npm run sim [-- SEED | FIRST-LAST]`. A range is shared among the cores; one seed tells its story.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeFailure, simulate } from './simulate';

interface Report {
  steps: number;
  tally: Record<string, number>;
  failure?: string;
}

const REPORT_EVERY = 500;

const [range = '1-10000', share] = process.argv.slice(2);
if (!/^\d+(-\d+)?$/.test(range)) throw new Error(`"${range}" is not a seed, or a range like 1-500`);
const [first, last = first] = range.split('-').map(Number);
const shares = Math.min(availableParallelism(), last - first + 1);

await (share ? runShare(Number(share)) : runAll());

async function runShare(nth: number) {
  const scratch = mkdtempSync(join(tmpdir(), 'holdall-'));
  for (let seed = first + nth; seed <= last; seed += shares) {
    const { failure, story, steps, tally } = await simulate(seed, scratch);
    if (first === last) console.log(story.join('\n'));
    const report: Report = { steps, tally, failure: failure && describeFailure(seed, failure) };
    await new Promise((sent) => process.send!(report, sent));
  }
  rmSync(scratch, { recursive: true });
}

async function runAll() {
  const totals = { seeds: 0, failed: 0, steps: 0 };
  const failures: string[] = [];
  const events: Report['tally'] = {};
  const summary = () => `${JSON.stringify(totals)} in ${Math.round(process.uptime())} s`;
  const take = ({ steps, tally, failure }: Report) => {
    if (failure) console.error(failure);
    if (failure) failures.push(`\n${failure.split('\n')[0]}`);
    totals.failed += failure ? 1 : 0;
    totals.steps += steps;
    for (const [event, count] of Object.entries(tally))
      events[event] = (events[event] ?? 0) + count;
    if (++totals.seeds % REPORT_EVERY === 0) console.log(summary());
  };
  const children = Array.from({ length: shares }, (_, nth) =>
    fork(process.argv[1], [range, `${nth}`]),
  );
  await Promise.all(children.map((child) => once(child.on('message', take), 'close')));
  console.log(Object.fromEntries(Object.entries(events).sort()));
  console.log(summary(), ...failures);
  process.exitCode = totals.failed === 0 && totals.seeds === last - first + 1 ? 0 : 1;
}
