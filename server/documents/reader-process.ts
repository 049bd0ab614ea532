import { spawn, type ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { fromProblem, HoldallError } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import type { ParserSandbox } from '../sandbox/parser-sandbox';
import { readAt, type ReadableFile } from '../storage/durable';
import { programFiles, programPath } from '../storage/programs';
import { NOUNS, type FromReader, type Job, type ToReader } from './jobs';

export interface Run {
  file: ReadableFile;
  size: number;
  memoryBytes: number;
  seconds: number;
  signal: AbortSignal;
}

/** How the readers of one pool are started. */
export interface ReaderSetup {
  sandbox: ParserSandbox;
  niceness: number;
  /** What they may read besides the system's files and Holdall's own code and packages. */
  folders: () => Promise<string[]>;
}

export const INSTEAD = 'Work on it in parts with RunPython or ExecuteCommand.';
const PIECE_BYTES = MiB;
/** Later versions do this by themselves. It takes a fifth off PDFium's time. */
const NODE_FLAGS = process.version.startsWith('v20.') ? ['--experimental-wasm-inlining'] : [];

export function changedMeanwhile(): HoldallError {
  return new HoldallError('version-changed', 'The file changed while it was read. Try again.');
}

/** The server's end of one child process, which takes one job at a time. */
export class ReaderProcess {
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  #isOver = false;

  static async start({ sandbox, niceness, folders }: ReaderSetup): Promise<ReaderProcess> {
    const node = [process.execPath, ...NODE_FLAGS, programPath('extractor')];
    const command = await sandbox.wrap(node, [...programFiles(), ...(await folders())]);
    const nice = niceness && process.platform !== 'win32' ? ['nice', '-n', `${niceness}`] : [];
    return new ReaderProcess([...nice, ...command], sandbox.environment);
  }

  private constructor([program = '', ...rest]: string[], env: Record<string, string>) {
    this.#child = spawn(program, rest, {
      env,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    this.ended = new Promise<void>((resolve) => {
      this.#child.on('exit', () => resolve()).on('error', () => resolve());
    }).then(() => {
      this.#isOver = true;
      // A sandbox that is killed as it starts can leave its reader behind, which this ends.
      if (this.#child.connected) this.#child.disconnect();
    });
  }

  get isUsable(): boolean {
    return !this.#isOver;
  }

  async run(job: Job, run: Run): Promise<Buffer> {
    const timeUp = AbortSignal.timeout(Math.ceil(run.seconds * 1000));
    const kill = (): void => void this.kill();
    for (const signal of [run.signal, timeUp]) signal.addEventListener('abort', kill);
    try {
      run.signal.throwIfAborted();
      const replied = new Promise<FromReader>((resolve) => this.#child.once('message', resolve));
      await this.#feed(job, run);
      const reply = await Promise.race([replied, this.ended]);
      run.signal.throwIfAborted();
      if (!reply) throw this.#causeOfEnd(job, timeUp.aborted && run.seconds);
      if (reply.isSpent) kill();
      if ('problem' in reply) throw fromProblem(reply.problem);
      return Buffer.from(reply.result.buffer, reply.result.byteOffset, reply.result.length);
    } finally {
      for (const signal of [run.signal, timeUp]) signal.removeEventListener('abort', kill);
    }
  }

  kill(): Promise<void> {
    this.#isOver = true;
    this.#child.kill('SIGKILL');
    return this.ended;
  }

  /** A piece at a time, so that the server never holds the file. */
  async #feed(job: Job, { file, size, memoryBytes }: Run): Promise<void> {
    const send = (message: ToReader): Promise<unknown> =>
      new Promise((resolve) => this.#child.send(message, resolve));
    try {
      await send({ job, size, memoryBytes });
      for (let at = 0; at < size && this.isUsable; at += PIECE_BYTES) {
        const length = Math.min(PIECE_BYTES, size - at);
        const piece = await readAt(file, at, length);
        if (piece.length < length) throw changedMeanwhile();
        await send({ piece });
      }
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  #causeOfEnd({ format }: Job, seconds: number | false): HoldallError {
    const it = `This ${NOUNS[format]}`;
    if (seconds) {
      return new HoldallError('timed-out', `${it} takes over ${seconds} s to read. ${INSTEAD}`);
    }
    // The watchdog kills, and V8 aborts when its heap is full. The sandbox tells it as a shell does.
    const { signalCode, exitCode } = this.#child;
    const signal = signalCode ? constants.signals[signalCode] : (exitCode ?? 0) - 128;
    if (signal === constants.signals.SIGKILL || signal === constants.signals.SIGABRT) {
      return new HoldallError('too-large', `${it} needs too much memory to read. ${INSTEAD}`);
    }
    return new HoldallError('io-failed', `${it} made its reader crash, and may be damaged`);
  }
}
