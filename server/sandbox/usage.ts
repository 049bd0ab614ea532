// Limits by watching. The kernel's own need root or systemd (cgroups), or count one process's
// address space (rlimits), which Node and Java reserve by the gigabyte and never use.
import { execFileSync } from 'node:child_process';
import { statfsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KiB } from '#protocol/limits';
import { orElse, processIds, readProc } from '../storage/processes';
import type { CommandLimits, Ending } from './job';

interface Process {
  id: number;
  parent: number;
  group: number;
  /** Where the list of processes has it. */
  bytes?: number;
}

const INTERVAL_MS = 250;
const TMPFS_TYPE = 0x01021994;

/** Resolves when the processes under `leader` pass a limit. `hidden` are the sandbox's folders. */
export async function limitPassed(
  leader: number,
  limits: CommandLimits,
  hidden: string[],
  signal: AbortSignal,
): Promise<Ending> {
  for (;;) {
    await sleep(INTERVAL_MS, undefined, { signal });
    const tree = treeOf(leader, orElse(listProcesses, []));
    if (tree.length > limits.processes) return { ending: 'processes' };
    const room = limits.memoryBytes - filesInMemory(tree, hidden);
    // The exact figure is slow to get, and the quick one counts what forks share once for each.
    if (sum(tree.map(quickBytes)) > room && sum(tree.map(exactBytes)) > room) {
      return { ending: 'memory' };
    }
  }
}

function listProcesses(): Process[] {
  if (process.platform !== 'linux') {
    const lines = execFileSync('ps', ['-axo', 'pid=,ppid=,pgid=,rss='], { encoding: 'utf8' });
    return lines.split('\n').map((line) => {
      const [id = 0, parent = 0, group = 0, size = 0] = line.trim().split(/\s+/).map(Number);
      return { id, parent, group, bytes: size * KiB };
    });
  }
  return processIds().map((id) => {
    const stat = readProc(`${id}/stat`);
    // The name comes before these, in brackets, and may hold anything.
    const [, , parent, group] = stat.slice(stat.lastIndexOf(')')).split(' ');
    return { id, parent: Number(parent), group: Number(group) };
  });
}

/** Parents before their children. */
function treeOf(leader: number, all: Process[]): Process[] {
  const tree = new Set(all.filter(({ group }) => group === leader));
  for (const { id } of tree) for (const other of all) if (other.parent === id) tree.add(other);
  return [...tree];
}

function quickBytes({ id, bytes }: Process): number {
  return bytes ?? kibibytesIn(readProc(`${id}/status`), /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
}

function exactBytes(each: Process): number {
  const shares = /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm;
  return kibibytesIn(readProc(`${each.id}/smaps_rollup`), shares) || quickBytes(each);
}

/** In the sandbox a hidden folder, such as /tmp, is an empty one in memory that can be filled. */
function filesInMemory(tree: Process[], hidden: string[]): number {
  const innermost = tree.at(-1);
  if (!innermost || hidden.length === 0) return 0;
  const usedByDevice = new Map<number, number>();
  for (const folder of [...hidden, '/dev']) {
    orElse(() => {
      const inside = `/proc/${innermost.id}/root${folder}`;
      const [{ dev }, { type, blocks, bfree, bsize }] = [statSync(inside), statfsSync(inside)];
      const isOwn = type === TMPFS_TYPE && dev !== statSync(folder).dev;
      if (isOwn) usedByDevice.set(dev, (blocks - bfree) * bsize);
    }, undefined);
  }
  return sum([...usedByDevice.values()]);
}

function kibibytesIn(text: string, fields: RegExp): number {
  return KiB * sum([...text.matchAll(fields)].map(([, size]) => Number(size)));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
