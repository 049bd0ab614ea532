import type { Disk } from '../storage/disk';
import type { Host } from './host';
import type { Report } from './job';
import { jobFor, type Launch } from './launch';
import { Countdown, reserveReached } from './limits';
import type { Toolkit } from './python/toolkit';
import type { JobWatcher, Supervisors } from './supervisors';

export interface ExecutionDeps {
  host: Host;
  disk: Disk;
  supervisors: Supervisors;
  toolkit: Toolkit;
}

export interface Execution {
  report: Report;
  /** Set if the server stopped the command for passing a limit. */
  passed?: 'time' | 'disk';
  /** Why the toolkit, which the command needed, was not installed. */
  toolkitFailure?: string;
}

interface Watcher extends Required<JobWatcher> {
  /** For the user alone: why the command is held up. */
  onProgress: (line: string) => void;
}

/** Runs a command within its limits, and installs the Python toolkit if it turns out to need it. */
export async function execute(
  { host, disk, supervisors, toolkit }: ExecutionDeps,
  launch: Launch & { timeoutSeconds: number },
  { signal, onProgress, ...others }: Watcher,
): Promise<Execution> {
  const { python } = launch;
  const outcome: Omit<Execution, 'report'> = {};
  const over = new AbortController();
  const endFor = (limit: Execution['passed']): void => {
    outcome.passed ??= limit;
    over.abort();
  };
  const countdown = new Countdown(launch.timeoutSeconds * 1000, () => endFor('time'));
  const request = python && toolkit.newRequest(python, host);

  async function serveToolkit(): Promise<void> {
    while (python && request) {
      await request.made(over.signal);
      // One try for a command, however many of its processes ask.
      if (!outcome.toolkitFailure) {
        countdown.hold();
        onProgress('Installing the Python toolkit. This happens once.');
        const unsubscribe = toolkit.changed.on(
          (line) => line && !over.signal.aborted && onProgress(line),
        );
        outcome.toolkitFailure = await toolkit.install(python).finally(unsubscribe);
        over.signal.throwIfAborted();
        countdown.start();
      }
      await request.answer();
    }
  }

  // Both end by rejecting, once the command is over.
  reserveReached(disk, [host.workspace, host.scratch], over.signal).then(
    () => endFor('disk'),
    ignore,
  );
  serveToolkit().catch(ignore);
  countdown.start();
  try {
    const job = jobFor(host, { ...launch, variables: request?.variables });
    const watcher = { signal: AbortSignal.any([signal, over.signal]), ...others };
    return { report: await supervisors.run(job, watcher), ...outcome };
  } finally {
    over.abort();
    countdown.hold();
    await request?.answer().catch(ignore);
  }
}

function ignore(): void {}
