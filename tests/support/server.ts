import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { layoutOf, type Layout } from '../../server/storage/layout';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const OWNER_TOKEN = 'the-owner-token-of-the-tests';

export interface ServerOptions {
  /** Defaults to a scratch folder, which `dispose` removes. */
  dir?: string;
  env?: Record<string, string | undefined>;
  args?: string[];
  /** The program and its first arguments. Defaults to this checkout's build. */
  command?: string[];
}

export const BUILT_SERVER = [process.execPath, join(REPOSITORY, 'dist/server/main.js')];

/** The developer's own keys and settings must not reach a server under test. */
export function cleanEnvironment() {
  const isOurs = (name: string) => /^(HOLDALL|ANTHROPIC|OPENAI|FORCE|npm)_|_API_KEY$/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name)));
}

/** The built server as a child process. It keeps its port and folder across restarts. */
export class ServerProcess {
  readonly token = OWNER_TOKEN;
  readonly dir: string;
  readonly layout: Layout;
  port = 0;
  url = '';
  /** The single-use sign-in link of the latest start, if no device was paired by then. */
  link = '';
  /** All that it has printed, over every start. */
  output = '';
  #options: ServerOptions;
  #child: ChildProcess | undefined;

  constructor(options: ServerOptions = {}) {
    this.#options = options;
    this.dir = options.dir ?? realpathSync(mkdtempSync(join(tmpdir(), 'holdall-')));
    this.layout = layoutOf(this.dir);
  }

  get pid() {
    return this.#child?.pid;
  }

  /** Resolves once it listens. `changes` stay in force for later starts. */
  async start(changes: Omit<ServerOptions, 'dir'> = {}) {
    const env = { ...this.#options.env, ...changes.env };
    this.#options = { ...this.#options, ...changes, env };
    const [program = '', ...first] = this.#options.command ?? BUILT_SERVER;
    const args = ['--dir', this.dir, '--port', String(this.port), ...(this.#options.args ?? [])];
    const child = spawn(program, [...first, ...args], {
      env: { ...cleanEnvironment(), HOLDALL_TOKEN: this.token, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#child = child;
    const killChild = () => child.kill('SIGKILL');
    process.once('exit', killChild);
    child.once('exit', () => process.off('exit', killChild));

    const from = this.output.length;
    await new Promise<void>((resolve, reject) => {
      const hear = (chunk: Buffer) => {
        this.output += chunk.toString();
        if (/ to sign in/.test(this.output.slice(from))) resolve();
      };
      child.stdout.on('data', hear);
      child.stderr.on('data', hear);
      child.once('error', reject);
      child.once('close', () => reject(new Error(`No server:\n${this.output.slice(from)}`)));
    });
    const printed = this.output.slice(from);
    this.link = /http\S+#token=\w+/.exec(printed)?.[0] ?? '';
    this.url = /Listening on (http[^\s"]+)/.exec(printed)![1]!;
    this.port = Number(new URL(this.url).port);
    return this;
  }

  /** SIGTERM. Resolves to the exit code. */
  stop() {
    return this.#end('SIGTERM');
  }

  async kill() {
    await this.#end('SIGKILL');
  }

  async restart(changes: Omit<ServerOptions, 'dir'> = {}) {
    await this.stop();
    await this.start(changes);
  }

  async dispose() {
    await this.stop();
    if (!this.#options.dir) rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  /** The path on disk of a workspace path. */
  pathOf(path: string) {
    return join(this.layout.workspace, path);
  }

  /** `fetch` as the owner, unless `init` has a credential of its own. */
  fetch(path: string, init: RequestInit = {}) {
    const headers = new Headers(init.headers);
    if (!headers.has('authorization') && !headers.has('cookie')) {
      headers.set('authorization', `Bearer ${this.token}`);
    }
    return fetch(this.url + path, { ...init, headers });
  }

  /** A JSON call as the owner, which must succeed. */
  async json<T = unknown>(method: string, path: string, body?: unknown) {
    const headers = { 'content-type': 'application/json' };
    const response = await this.fetch(path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  async #end(signal: NodeJS.Signals) {
    const child = this.#child;
    if (child?.pid !== undefined && child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'exit');
    }
    return child?.exitCode;
  }
}

export function startServer(options?: ServerOptions) {
  return new ServerProcess(options).start();
}

/** A private copy of the build in `folder`, which a test may change to act out an upgrade. */
export function copyBuild(folder: string) {
  for (const name of ['dist', 'package.json']) {
    cpSync(join(REPOSITORY, name), join(folder, name), { recursive: true });
  }
  for (const name of ['node_modules', 'skills']) {
    symlinkSync(join(REPOSITORY, name), join(folder, name));
  }
  return {
    command: [process.execPath, join(folder, 'dist/server/main.js')],
    appFolder: join(folder, 'dist/app'),
  };
}
