// Where the server's child programs are: in the source tree under test, beside the bundle otherwise.
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';

const isSource = import.meta.url.endsWith('.ts');
const here = dirname(fileURLToPath(import.meta.url));
const resolvePackage = createRequire(import.meta.url).resolve;

/** What to pass to Node to run one of the programs that work in a process of their own. */
export function programArguments(program: 'sandbox/supervisor' | 'documents/extractor'): string[] {
  if (!isSource) return [join(here, `${basename(program)}.js`)];
  return ['--import', pathToFileURL(resolvePackage('tsx')).href, join(here, `../${program}.ts`)];
}

/** What those programs load. Not the whole installation, as `--dir` and a `.env` may be in it. */
export function programFiles(): string[] {
  const manifest = resolvePackage('#package');
  const root = dirname(manifest);
  const code = isSource ? [join(root, 'server'), join(root, 'src/lib/protocol')] : [here];
  const packages = (createRequire(manifest).resolve.paths('holdall') ?? []).filter(
    (folder) => basename(folder) === 'node_modules',
  );
  return [manifest, ...code, ...packages];
}

/** Where tsx keeps what it has compiled. The bundle has no such folder. */
export function loaderCache(): string[] {
  if (!isSource) return [];
  const folder = `/tmp/tsx-${process.geteuid?.()}`;
  mkdirSync(folder, { recursive: true });
  return [folder];
}

export function startThread(program: 'documents/pdf/page-thread'): Worker {
  if (!isSource) return new Worker(join(here, `${basename(program)}.js`));
  // A thread does not inherit the loader of its process, which only tsx's ES module can register.
  const api = resolvePackage('tsx/esm/api').replace(/cjs$/, 'mjs');
  const [loader, entry] = [api, join(here, `../${program}.ts`)].map((path) => JSON.stringify(path));
  const code = `import(${loader}).then((tsx) => (tsx.register(), import(${entry})))`;
  return new Worker(code, { eval: true, execArgv: [] });
}

/** Holds the seccomp helper, which runs inside the sandbox and so must be visible there. */
export function sandboxRuntimeBinaries(): string {
  return join(dirname(resolvePackage('@anthropic-ai/sandbox-runtime')), '../vendor');
}
