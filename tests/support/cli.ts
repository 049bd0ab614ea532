import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BUILT_SERVER, cleanEnvironment } from './server';

/** Runs `holdall` to its end. */
export function holdall(args: string[], env = {}, [program = '', ...first] = BUILT_SERVER) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...cleanEnvironment(), ...env }, timeout: 50_000 };
    execFile(program, [...first, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** Types `line` in a shell, and gives what it printed. A failure throws, with its output. */
export async function shell(line: string, cwd: string, env = {}) {
  const options = { cwd, env: { ...cleanEnvironment(), ...env }, maxBuffer: Infinity };
  return (await promisify(execFile)('sh', ['-ec', line], options)).stdout.trim();
}
