import { spawn, type ChildProcess } from 'node:child_process';
import { on, once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { programPath } from '../storage/programs';
import type { Host } from './host';
import type { FromSupervisor, Job, Report, ToSupervisor } from './job';
import { kill } from '../storage/processes';

export interface JobWatcher {
  signal?: AbortSignal;
  /** Hears the id of the process that all of the job's are below. */
  onProcess?: (id?: number) => void;
  /** Standard output and standard error, interleaved. The command waits while this does. */
  onOutput: (bytes: Buffer) => Promise<void> | void;
}

/** A command that has run this long may run for hours, and the next one should not start cold. */
const SPARE_AFTER_MS = 3000;

/**
 * Keeps one supervisor ready, since starting Node and the network filter costs many times what a
 * sandbox does. Each command still gets a new sandbox, from the policy of that moment.
 */
export class Supervisors {
  #ready: Supervisor | undefined;
  #isClosed = false;
  readonly #all = new Set<Supervisor>();

  constructor(private readonly host: Host) {}

  /** Resolves once no process of the job is left. */
  async run(job: Job, watcher: JobWatcher): Promise<Report> {
    watcher.signal?.throwIfAborted();
    const supervisor = this.#take();
    const spare = setTimeout(() => job.policy && this.#prepareSpare(), SPARE_AFTER_MS);
    let isSound = false;
    try {
      const report = await supervisor.run(job, watcher);
      isSound = report.ending !== 'not-started';
      return report;
    } finally {
      clearTimeout(spare);
      if (isSound && !this.#ready && !this.#isClosed) this.#ready = supervisor;
      else await supervisor.end();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#all].map((supervisor) => supervisor.end()));
  }

  #take(): Supervisor {
    const ready = this.#ready;
    this.#ready = undefined;
    if (ready?.isUsable()) return ready;
    void ready?.end();
    return this.#start();
  }

  #prepareSpare(): void {
    if (this.#ready || this.#isClosed) return;
    try {
      this.#ready = this.#start();
      this.#ready.send({ type: 'prepare' });
    } catch {
      // The next command meets the same fault, and reports it.
    }
  }

  #start(): Supervisor {
    const supervisor = new Supervisor(this.host);
    this.#all.add(supervisor);
    void supervisor.ended.then(() => this.#all.delete(supervisor));
    return supervisor;
  }
}

/** The server's end of `supervisor.ts`. */
class Supervisor {
  readonly ended: Promise<void>;
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdall-job-')));
  readonly #child: ChildProcess;
  #complaint = '';

  constructor({ environment, proxyEnvironment }: Host) {
    const child = spawn(process.execPath, [programPath('supervisor')], {
      cwd: this.#folder,
      env: { ...environment, ...proxyEnvironment, TMPDIR: this.#folder },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
      detached: true,
    });
    child.stderr?.on('data', (bytes: Buffer) => (this.#complaint = bytes.toString()));
    this.#child = child;
    this.ended = once(child, 'exit')
      .catch(() => undefined)
      .then(() => {
        // One that was killed leaves its folder and its network bridge behind.
        if (child.pid) kill(-child.pid);
        return rm(this.#folder, { recursive: true, force: true }).catch(() => undefined);
      });
  }

  /** Some systems clear out temporary folders that have been unused for days. */
  isUsable(): boolean {
    return this.#child.connected && existsSync(this.#folder);
  }

  async run(job: Job, { signal, onOutput, onProcess }: JobWatcher): Promise<Report> {
    onProcess?.(this.#child.pid);
    const messages = on(this.#child, 'message', { close: ['exit'] });
    const stop = (): void => this.send({ type: 'stop' });
    signal?.addEventListener('abort', stop);
    try {
      this.send({ type: 'run', job });
      for await (const [message] of messages as AsyncIterable<[FromSupervisor]>) {
        if (message.type === 'report') return message.report;
        await onOutput(message.bytes);
        this.send({ type: 'more' });
      }
      const reason = this.#complaint.trim() || 'Its supervisor was killed';
      return { ending: 'not-started', reason };
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  /** A message to one that has died is lost, and its exit says so. */
  send(message: ToSupervisor): void {
    this.#child.send(message, () => undefined);
  }

  end(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    return this.ended;
  }
}
