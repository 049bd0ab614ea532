// Where the server's child programs are. They always run from a bundle, also under test.
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const resolvePackage = createRequire(import.meta.url).resolve;
const manifest = resolvePackage('#package');
const bundle = import.meta.url.endsWith('.ts')
  ? join(dirname(manifest), 'dist/server')
  : dirname(fileURLToPath(import.meta.url));

/** One of the programs that work in a process or a thread of their own. */
export function programPath(
  program: 'main' | 'supervisor' | 'extractor' | 'page-thread' | 'copy-thread',
): string {
  return join(bundle, `${program}.js`);
}

/** What those programs load. Not the whole installation, as `--dir` and a `.env` may be in it. */
export function programFiles(): string[] {
  const packages = (createRequire(manifest).resolve.paths('holdall') ?? []).filter(
    (folder) => basename(folder) === 'node_modules',
  );
  return [manifest, bundle, ...packages];
}

/** Holds the seccomp helper, which runs inside the sandbox and so must be visible there. */
export function sandboxRuntimeBinaries(): string {
  return join(dirname(resolvePackage('@anthropic-ai/sandbox-runtime')), '../vendor');
}
