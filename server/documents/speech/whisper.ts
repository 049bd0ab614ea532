// Whisper on this machine: OpenAI's weights, run by faster-whisper in a Python process of its own.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fromProblem, HoldallError, type Problem } from '#protocol/errors';
import { installation } from '../../installation';
import { canonical, pick, type Host, type HostOptions } from '../../sandbox/host';
import type { ParserSandbox } from '../../sandbox/parser-sandbox';
import { digestOf, minorVersion, type Python } from '../../sandbox/python/interpreter';
import { complaintIn, pipInstall } from '../../sandbox/python/pip';
import { chunksOf } from '../../workspace/disk/transfer';
import { Transcript, type Recording } from './transcript';

const LIST = join(installation.pythonFolder, 'speech.txt');
const MOST_SECONDS = 3 * 3600;
/** Besides the longest recording at the pace of a slow machine, this bounds a stuck download. */
const WAIT_MS = 6 * 3600_000;
const HUB_VARIABLES = /^HF_(ENDPOINT|TOKEN|HUB_(\w+_TIMEOUT|DISABLE_\w+))$/;

export interface Machine {
  host: Host;
  python: Python;
  options: HostOptions;
  sandbox: ParserSandbox;
}

export class Whisper {
  readonly #packages: string;
  readonly #weights: string;

  /** `model` is a repository on Hugging Face, or the absolute path of a copy of one. */
  constructor(
    private readonly folder: string,
    private readonly model: string,
    private readonly machine: Machine,
  ) {
    const version = `${minorVersion(machine.python)}-${digestOf(readFileSync(LIST))}`;
    this.#packages = join(folder, `python${version}`);
    this.#weights = join(folder, `model-${digestOf(model)}`);
  }

  get isInstalled(): boolean {
    return existsSync(this.#packages) && existsSync(this.#weights);
  }

  /** Each half is moved into place when it is whole, so a second try fetches only what is missing. */
  async install(onStep: (step: string) => void, signal: AbortSignal): Promise<void> {
    const { host, python, options } = this.machine;
    const staging = join(this.folder, 'partial');
    const { command, environment } = pipInstall(host, python, { list: LIST, staging });
    await rm(staging, { recursive: true, force: true });
    await mkdir(staging, { recursive: true });
    try {
      if (!existsSync(this.#packages)) {
        onStep('Downloading faster-whisper');
        const { isDone, complaint } = await run(command, { environment, signal });
        if (!isDone) throw new Error(complaintIn(complaint));
        await rename(join(staging, 'packages'), this.#packages);
      }
      if (!existsSync(this.#weights)) {
        onStep(`Downloading ${this.model}`);
        const target = join(staging, 'model');
        const hub = { ...pick(options.environment, HUB_VARIABLES), HF_HOME: join(staging, 'hub') };
        const { isDone, complaint } = await run(
          this.#script('fetch_whisper.py', this.model, target),
          {
            environment: { ...environment, ...hub, HF_HUB_DISABLE_TELEMETRY: '1' },
            signal,
          },
        );
        if (!isDone) throw new Error(`${this.model} could not be fetched: ${causeIn(complaint)}`);
        await rename(target, this.#weights);
      }
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  }

  async transcribe({ file, size, signal }: Recording): Promise<Transcript> {
    const { host, python, sandbox } = this.machine;
    const script = this.#script('transcribe.py', this.#weights, String(MOST_SECONDS));
    const command = await sandbox.wrap(script, [...python.folders, this.#packages, this.#weights]);
    const { isDone, output, complaint } = await run(command, {
      environment: host.environment,
      signal,
      // Not the open file, which a process can open anew for writing through /proc.
      input: chunksOf(file, 0, size),
    });
    if (!isDone) throw new HoldallError('io-failed', `Whisper failed: ${causeIn(complaint)}`);
    const answer = JSON.parse(output) as { refusal?: Problem };
    if (answer.refusal) throw fromProblem(answer.refusal);
    return Transcript.parse(answer);
  }

  #script(name: string, ...rest: string[]): string[] {
    const script = join(installation.pythonFolder, name);
    return [canonical(this.machine.python.executable), '-I', '-S', script, this.#packages, ...rest];
  }
}

interface Run {
  environment: Record<string, string>;
  signal: AbortSignal;
  input?: AsyncIterable<Buffer>;
}

/** Resolves once the process has ended. It takes every core for minutes, so it runs under `nice`. */
async function run(
  command: string[],
  { environment, signal, input }: Run,
): Promise<{ isDone: boolean; output: string; complaint: string }> {
  signal.throwIfAborted();
  const child = spawn('nice', command, {
    cwd: '/',
    env: environment,
    stdio: 'pipe',
    signal,
    timeout: WAIT_MS,
    killSignal: 'SIGKILL',
  });
  // A process that stops reading says why as it ends.
  pipeline(input ?? [], child.stdin).catch(() => undefined);
  let failure = '';
  child.on('error', ({ message }) => (failure = message));
  const ended = new Promise((resolve) => child.on('close', resolve));
  const [output, complaint] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
  signal.throwIfAborted();
  // The sandbox tells of a signal as a shell does.
  const isKilled = child.signalCode !== null || (child.exitCode ?? 0) > 128;
  const killed = isKilled && 'it was ended by a signal, perhaps for lack of memory';
  return { isDone: child.exitCode === 0, output, complaint: failure || killed || complaint };
}

/** The exception that ends a traceback. */
function causeIn(complaint: string): string {
  const last = complaint.match(/^[\w.]+(Error|Exception): .*/gm)?.at(-1) ?? complaint.trim();
  return last.slice(-500);
}
