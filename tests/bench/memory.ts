import { readdirSync, readFileSync } from 'node:fs';
import { GiB, KiB, MiB } from '#protocol/limits';
import { writeRandomFile } from '../support/uploads';
import { Holdall } from './holdall';
import { megabytes, percent, type Benchmark, type Row } from './report';
import { Scope } from './scope';

const SAMPLE_EVERY_MS = 100;
const MOST_GROWTH = { server: 0.25, browser: 0.15 };
const MOST_FOR_SERVER = 250e6;

function readProc(path: string) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function statusOf(pid: number, field: string) {
  return KiB * Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(`${pid}/status`))?.[1] ?? 0);
}

/** Chromium leads a process group, and its helpers stay in it. */
function groupOf(leader: number) {
  const groupId = (pid: number) => Number(readProc(`${pid}/stat`).split(') ')[1]?.split(' ')[2]);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && groupId(pid) === leader);
}

/** The server's peak resident size, and the peak of what Chromium's processes have allocated. */
async function peaksFor(scope: Scope, size: number) {
  const path = writeRandomFile(scope.folder(), 'large.bin', size);
  const holdall = await Holdall.open(scope);
  const pids = groupOf(holdall.tab.pid);
  let browser = 0;
  const sampling = setInterval(() => {
    const sizes = pids.map((pid) => statusOf(pid, 'RssAnon') + statusOf(pid, 'RssShmem'));
    browser = Math.max(
      browser,
      sizes.reduce((a, b) => a + b),
    );
  }, SAMPLE_EVERY_MS);
  await holdall.upload([path]).finally(() => clearInterval(sampling));
  return { server: statusOf(holdall.server.pid!, 'VmHWM'), browser };
}

/** One upload of each size, with a new server and a new browser for each. Linux only. */
export const memory: Benchmark = async () => {
  const small = await Scope.run((scope) => peaksFor(scope, 512 * MiB));
  const large = await Scope.run((scope) => peaksFor(scope, 5 * GiB));
  const rowOf = (end: 'server' | 'browser', most = Infinity): Row => {
    const growth = Math.abs(large[end] / small[end] - 1);
    return {
      work: `The ${end}'s memory for 512 MiB and 5 GiB`,
      result: `${megabytes(small[end])} and ${megabytes(large[end])}: ${percent(growth)} apart`,
      target: `≤ ${percent(MOST_GROWTH[end])} apart${most < Infinity ? `, < ${megabytes(most)}` : ''}`,
      isMet: growth <= MOST_GROWTH[end] && Math.max(small[end], large[end]) < most,
    };
  };
  return [rowOf('server', MOST_FOR_SERVER), rowOf('browser')];
};
