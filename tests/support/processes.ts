import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';

/** A `sleep` command of a length that no other process on the machine uses. */
export function uniqueSleep() {
  const command = `sleep 300.${randomInt(1e8, 1e9)}`;
  const count = () =>
    execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.trim() === command).length;
  return { command, count };
}
