import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CACHE } from '../../scripts/model-servers.js';
import type { Scope } from './scope';

/** One process for all files, so that its start is not counted. `code` answers each path with a line of JSON. */
export function startPython(scope: Scope, name: string, packages: string[], code: string) {
  const folder = join(CACHE, name);
  execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(join(folder, 'bin/pip'), ['install', '--quiet', ...packages]);
  const child = spawn(join(folder, 'bin/python'), ['-c', code], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  scope.defer(() => child.kill());
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (path: string) => {
    child.stdin.write(`${path}\n`);
    return JSON.parse((await answers.next()).value as string) as string;
  };
}
