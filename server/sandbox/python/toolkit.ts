// The Python packages for tables, charts and documents, installed on first need.
import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '#protocol/emitter';
import { messageOf } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { ToolkitStatus } from '#protocol/tools';
import type { Disk } from '../../storage/disk';
import { assertFits, spaceAt } from '../../storage/free-space';
import type { Host } from '../host';
import { quote } from '../shell';
import type { Supervisors } from '../supervisors';
import { packageFolders } from './environment';
import { TOOLKIT_LIST, type Python } from './interpreter';
import { complaintIn, pipInstall } from './pip';

interface ToolkitDeps {
  host: Host;
  disk: Disk;
  supervisors: Supervisors;
  /** Ends an install when the server closes. */
  signal: AbortSignal;
}

/** How a command asks for the toolkit. See `python/holdall_toolkit.py`. */
export interface ToolkitRequest {
  variables: Record<string, string>;
  /** Resolves when the command has asked. */
  made(signal: AbortSignal): Promise<void>;
  /** Lets the command go on. */
  answer(): Promise<void>;
}

const NEEDED_BYTES = 400 * MiB;
const INSTALL_MINUTES = 30;
const REQUEST_INTERVAL_MS = 100;
const OLDEST_MINOR_VERSION = 9;

/** What the toolkit is for: each package, and the name that imports it. */
export const TOOLKIT_MODULES = {
  pandas: 'pandas',
  numpy: 'numpy',
  matplotlib: 'matplotlib',
  openpyxl: 'openpyxl',
  'python-docx': 'docx',
  'python-pptx': 'pptx',
  pillow: 'PIL',
  pypdf: 'pypdf',
  reportlab: 'reportlab',
};

export class Toolkit {
  /** With a line of progress, where that is what changed. */
  readonly changed = new Emitter<string | undefined>();
  #installing: Promise<string | undefined> | undefined;
  #progress = '';
  #failure: string | undefined;

  constructor(private readonly deps: ToolkitDeps) {}

  async status(python: Python): Promise<ToolkitStatus> {
    const packages = await toolkitPackages(python, this.deps.host);
    if (this.#installing) return { state: 'installing', detail: this.#progress, packages };
    if (packages.every(({ version }) => version)) return { state: 'installed', packages };
    return { state: this.#failure ? 'failed' : 'missing', detail: this.#failure, packages };
  }

  /** Joins an install that is under way. Resolves to why it failed, if it did. */
  install(python: Python): Promise<string | undefined> {
    if (existsSync(python.toolkit)) return Promise.resolve(undefined);
    return (this.#installing ??= this.#install(python)
      .then(() => undefined, messageOf)
      .then((failure) => {
        [this.#installing, this.#failure] = [undefined, failure];
        this.changed.emit(undefined);
        return failure;
      }));
  }

  /** Nothing once it is installed. */
  newRequest(python: Python, { scratch }: Host): ToolkitRequest | undefined {
    if (existsSync(python.toolkit)) return undefined;
    // At the top of the scratch folder, so that no command can put a link on the way to it.
    const path = join(scratch, `toolkit-request-${newId()}`);
    return {
      variables: {
        HOLDALL_TOOLKIT_REQUEST: path,
        HOLDALL_TOOLKIT_MODULES: Object.values(TOOLKIT_MODULES).join(' '),
      },
      async made(signal) {
        do await sleep(REQUEST_INTERVAL_MS, undefined, { signal });
        while (!(await lstat(path).catch(() => undefined)));
      },
      answer: () => rm(path, { force: true }),
    };
  }

  /** Resolves when no install is under way. */
  async settled(): Promise<void> {
    await this.#installing;
  }

  async #install(python: Python): Promise<void> {
    this.#report('Starting pip');
    if (Number(python.version.split('.')[1]) < OLDEST_MINOR_VERSION) {
      throw new Error(`It needs Python 3.${OLDEST_MINOR_VERSION} or later, not ${python.version}`);
    }
    const { toolkits } = this.deps.host;
    const staging = `${python.toolkit}.partial`;
    // Those of another Python or an earlier release, and what a crash left.
    for (const name of await readdir(toolkits)) {
      await rm(join(toolkits, name), { recursive: true, force: true });
    }
    assertFits(NEEDED_BYTES, (await spaceAt(this.deps.disk, toolkits)).usable);
    await mkdir(staging);
    try {
      await this.#runPip(python, staging);
      await rename(join(staging, 'packages'), python.toolkit);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  }

  async #runPip(python: Python, staging: string): Promise<void> {
    const { host, supervisors, signal } = this.deps;
    const { command, environment } = pipInstall(host, python, { list: TOOLKIT_LIST, staging });
    const deadline = AbortSignal.timeout(INSTALL_MINUTES * 60_000);
    let [output, reported] = ['', 0];
    const onOutput = (bytes: Buffer): void => {
      output += bytes.toString();
      const steps = stepsIn(output);
      for (const step of steps.slice(reported)) this.#report(step);
      reported = steps.length;
    };
    const report = await supervisors.run(
      { script: `exec nice ${command.map(quote).join(' ')}`, environment },
      { signal: AbortSignal.any([signal, deadline]), onOutput },
    );
    if (report.ending === 'exited' && report.exitCode === 0) return;
    if (deadline.aborted) throw new Error(`pip had not finished after ${INSTALL_MINUTES} minutes`);
    throw new Error(report.ending === 'not-started' ? report.reason : complaintIn(output));
  }

  #report(progress: string): void {
    this.#progress = progress;
    this.changed.emit(progress);
  }
}

function stepsIn(output: string): string[] {
  const lines = output.matchAll(/^(?:Collecting ([\w-]+)==|Installing collected)/gm);
  return [...lines].map(([, name]) => (name ? `Downloading ${name}` : 'Unpacking'));
}

/** The version of each that a command would get. Read from folder names: nothing runs. */
async function toolkitPackages(python: Python, host: Host): Promise<ToolkitStatus['packages']> {
  const versions = new Map<string, string>();
  for (const folder of packageFolders(python, host).reverse()) {
    for (const entry of await readdir(folder).catch(() => [])) {
      const [, name, version] = /^([\w.]+)-(\d[\w.+!]*?)(?:-py.*)?\.\w+-info$/.exec(entry) ?? [];
      if (name && version) versions.set(name.toLowerCase().replaceAll('_', '-'), version);
    }
  }
  return Object.keys(TOOLKIT_MODULES).map((name) => ({ name, version: versions.get(name) }));
}
