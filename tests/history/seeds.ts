// Shares seeds among processes, each with a small disk to fill and without root's way past modes.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buildSync } from 'esbuild';
import type { Outcome } from './play';

const DISK_BYTES = 12_000_000;
const WORKER = 'dist/history/worker.js';

export async function playSeeds(seeds: number[], onOutcome?: (outcome: Outcome) => void) {
  const entryPoints = ['tests/history/worker.ts'];
  buildSync({
    entryPoints,
    outfile: WORKER,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
  });
  const disk = mkdtempSync(join(tmpdir(), 'holdall-'));
  const sandbox = [
    '--die-with-parent',
    '--unshare-user',
    '--cap-drop',
    'ALL',
    '--dev-bind',
    '/',
    '/',
  ];
  const command = [
    ...sandbox,
    '--size',
    `${DISK_BYTES}`,
    '--tmpfs',
    disk,
    process.execPath,
    '--expose-gc',
    WORKER,
    disk,
  ];
  // Each spends half of its time waiting for file times to move on.
  const shares = Math.min(2 * availableParallelism(), seeds.length);
  const events: Record<string, number> = {};
  const failures: string[] = [];
  const unplayed = new Set(seeds);

  const playShare = async (_: unknown, share: number) => {
    const own = seeds.filter((_, nth) => nth % shares === share).map(String);
    const { stdout } = spawn('bwrap', [...command, ...own], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    for await (const line of createInterface(stdout)) {
      const outcome = JSON.parse(line) as Outcome;
      unplayed.delete(outcome.seed);
      for (const event of outcome.events) events[event] = (events[event] ?? 0) + 1;
      if (outcome.failure) failures.push(`Seed ${outcome.seed}: ${outcome.failure}`);
      onOutcome?.(outcome);
    }
  };
  await Promise.all(Array.from({ length: shares }, playShare));
  rmSync(disk, { recursive: true });
  if (unplayed.size > 0) failures.push(`A process ended with ${unplayed.size} seeds left to play`);
  return { events, failures };
}
