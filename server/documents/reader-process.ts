import { spawn, type ChildProcess } from 'node:child_process';
import type { FileHandle } from 'node:fs/promises';
import { setPriority } from 'node:os';
import { fromProblem, HoldallError } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { readAt } from '../storage/durable';
import { programArguments } from '../storage/programs';
import { NOUNS, type FromReader, type Job, type ToReader } from './jobs';

export interface Run {
  file: FileHandle;
  size: number;
  memoryBytes: number;
  seconds: number;
  signal: AbortSignal;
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

  constructor(niceness: number) {
    this.#child = spawn(
      process.execPath,
      [...NODE_FLAGS, ...programArguments('documents/extractor')],
      {
        env: {},
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        serialization: 'advanced',
      },
    );
    this.ended = new Promise<void>((resolve) => {
      this.#child.on('exit', () => resolve()).on('error', () => resolve());
    }).then(() => void (this.#isOver = true));
    if (niceness && this.#child.pid) setPriority(this.#child.pid, niceness);
  }

  get isUsable(): boolean {
    return !this.#isOver;
  }

  async run(job: Job, run: Run): Promise<Buffer> {
    const timeUp = AbortSignal.timeout(Math.ceil(run.seconds * 1000));
    const kill = (): void => void this.kill();
    for (const signal of [run.signal, timeUp]) signal.addEventListener('abort', kill);
    try {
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
    // The watchdog kills, and V8 aborts when its heap is full.
    if (['SIGKILL', 'SIGABRT'].includes(this.#child.signalCode ?? '')) {
      return new HoldallError('too-large', `${it} needs too much memory to read. ${INSTEAD}`);
    }
    return new HoldallError('io-failed', `${it} made its reader crash, and may be damaged`);
  }
}
