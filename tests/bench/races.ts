// Holdall against tus. Every round has new content, so nothing is spared by having been sent before.
import { randomBytes } from 'node:crypto';
import { appendFileSync, copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MiB } from '#protocol/limits';
import type { LinkShape } from '../support/link';
import { writeRandomFile } from '../support/uploads';
import type { Contender } from './contender';
import { Holdall } from './holdall';
import { duration, interleave, percent, times, type Benchmark, type Row } from './report';
import { writeOrders, writeSmallFiles } from './samples';
import { Tus } from './tus/tus';

const FAST = { bitsPerSecond: 100e6, roundTripMs: 50 };
const SLOW = { bitsPerSecond: 20e6, roundTripMs: 50 };

interface Race {
  work: string;
  write(folder: string): string[];
  shape?: LinkShape;
  cutEveryMs?: number;
  /** Holdall's speed as a multiple of tus's. */
  target: number;
}

function rowOf(work: string, shape: LinkShape | undefined, ms: Times, target: number): Row {
  const link = shape ? `${shape.bitsPerSecond! / 1e6} Mbit/s, ${shape.roundTripMs} ms` : 'loopback';
  const ratio = ms.tus / ms.holdall;
  return {
    work: `${work}; ${link}`,
    result: `${times(ratio)}: ${duration(ms.holdall)} against ${duration(ms.tus)}`,
    target: `≥ ${target}×`,
    isMet: ratio >= target,
  };
}

type Times = Record<'holdall' | 'tus', number>;

function race({ work, write, shape, cutEveryMs, target }: Race): Benchmark {
  return async (scope, rounds) => {
    const folder = scope.folder();
    const holdall = await Holdall.open(scope, shape);
    const tus = await Tus.open(scope, shape, { createFirst: cutEveryMs !== undefined });
    let paths: string[] = [];
    const lap = (contender: Contender) => async () => {
      const cuts = cutEveryMs && setInterval(() => contender.link!.cut(), cutEveryMs);
      const elapsed = await contender.upload(paths).finally(() => clearInterval(cuts));
      await contender.clear();
      return elapsed;
    };
    const ms = await interleave(rounds, { holdall: lap(holdall), tus: lap(tus) }, async () => {
      paths = write(folder);
    });
    const gzipped = () => {
      const bytes = readFileSync(paths[0]!);
      return times(bytes.length / gzipSync(bytes).length);
    };
    return [rowOf(work.replace('%', gzipped), shape, ms, target)];
  };
}

/** tus sends a known file like any other, so one upload of it stands for both cases. */
const droppedAgain: Benchmark = async (scope, rounds) => {
  const size = 256 * MiB;
  const folder = scope.folder();
  const holdall = await Holdall.open(scope, FAST);
  const tus = await Tus.open(scope, FAST);
  const [again, grown] = [join(folder, 'again.bin'), join(folder, 'grown.bin')];
  const mostSent = new Map<string, number>();
  const lap = (path: string) => async () => {
    holdall.link!.resetCounts();
    const elapsed = await holdall.upload([path]);
    mostSent.set(path, Math.max(mostSent.get(path) ?? 0, holdall.link!.bytesUp / size));
    return elapsed;
  };
  // Each lap must find the first file alone on the server.
  const afterFirst = (run: () => Promise<number>) => async () => {
    await holdall.clear();
    const body = readFileSync(join(folder, 'first.bin'));
    await holdall.server.fetch('/api/uploads?name=first.bin', { method: 'POST', body });
    return run();
  };
  const laps = {
    again: afterFirst(lap(again)),
    grown: afterFirst(lap(grown)),
    tus: () => tus.upload([again]),
  };
  const ms = await interleave(rounds, laps, async () => {
    const first = writeRandomFile(folder, 'first.bin', size);
    for (const copy of [again, grown]) copyFileSync(first, copy);
    appendFileSync(grown, randomBytes(Math.round(size / 100)));
  });
  const rows = (
    work: string,
    path: string,
    holdall: number,
    target: number,
    most: number,
  ): Row[] => [
    rowOf(work, FAST, { holdall, tus: ms.tus }, target),
    {
      work: 'The share of its bytes that was sent',
      result: percent(mostSent.get(path)!),
      target: `< ${most * 100}%`,
      isMet: mostSent.get(path)! < most,
    },
  ];
  return [
    ...rows('256 MiB dropped again', again, ms.again, 15, 0.01),
    ...rows('256 MiB dropped again with 1% appended', grown, ms.grown, 5, 0.03),
  ];
};

const random = (mebibytes: number) => ({
  work: `${mebibytes} MiB, random`,
  write: (folder: string) => [writeRandomFile(folder, 'random.bin', mebibytes * MiB)],
});
const small = { work: '1,000 × 4 KiB', write: (folder: string) => writeSmallFiles(folder, 1000) };

export const RACES = {
  loopback: race({ ...random(512), target: 0.9 }),
  link: race({ ...random(64), shape: FAST, target: 0.95 }),
  'small-loopback': race({ ...small, target: 4 }),
  'small-link': race({ ...small, shape: FAST, target: 10 }),
  text: race({
    work: '32 MiB of CSV that gzip shrinks %',
    write: (folder) => [writeOrders(folder, 32 * MiB)],
    shape: SLOW,
    target: 3,
  }),
  again: droppedAgain,
  cuts: race({
    ...random(32),
    work: '32 MiB, cut every 5 s',
    shape: SLOW,
    cutEveryMs: 5000,
    target: 0.95,
  }),
};
