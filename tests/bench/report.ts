import type { Scope } from './scope';

export interface Row {
  work: string;
  result: string;
  target?: string;
  isMet?: boolean;
}

export type Benchmark = (scope: Scope, rounds: number) => Promise<Row[]>;

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/** Runs the contenders in turn, so that a change in the machine's mood hits them all. */
export async function interleave<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
  beforeRound?: () => Promise<void>,
) {
  const names = Object.keys(contenders) as Name[];
  const samples = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    await beforeRound?.();
    for (const name of round % 2 ? names.toReversed() : names) {
      samples.get(name)!.push(await contenders[name]());
    }
  }
  for (const [name, values] of samples) console.error(`  ${name}: ${values.map(Math.round)}`);
  const medians = names.map((name) => [name, median(samples.get(name)!)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

export async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const duration = (ms: number) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
export const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;
export const percent = (share: number) => `${(100 * share).toFixed(share < 0.1 ? 2 : 0)}%`;
export const megabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;

export function printHeading(conditions: string) {
  console.log(`${conditions}\n\n| Work | Result | Target | |\n|---|---|---|---|`);
}

export function printRow({ work, result, target = '', isMet }: Row) {
  const verdict = isMet === undefined ? '' : isMet ? 'met' : 'MISSED';
  console.log(`| ${work} | ${result} | ${target} | ${verdict} |`);
}
