const FIRST_MS = 100;
const LONGEST_MS = 5000;

/** The wait after the nth failure in a row. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_MS, FIRST_MS * 2 ** (failures - 1));
}
