import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** A Python as a new machine has it: the standard library, and not even pip. */
export function barePython(folder: string) {
  execFileSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', folder]);
  return join(folder, 'bin/python3');
}
