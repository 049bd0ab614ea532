import { formatBytes } from '#protocol/format';
import type { Execution } from '../sandbox/execute';
import type { CommandLimits, Ending } from '../sandbox/job';
import { STOPPED } from './tool';

const CUT_SHORT = 'Cut short: the server was stopped or restarted while this command ran.';

/** The last line of a command's result. It names any limit that was hit, and a way to stay in it. */
export function endingOf(
  { report, passed }: { report: Ending } & Pick<Execution, 'passed'>,
  limits: CommandLimits & { timeoutSeconds: number },
  signal: AbortSignal,
): string {
  if (report.ending === 'exited') return `Exit code: ${report.exitCode}`;
  if (report.ending === 'memory') {
    const limit = `${formatBytes(limits.memoryBytes)} (HOLDALL_COMMAND_MEMORY_MB)`;
    return `Ended at the memory limit of ${limit}. Work on a part of the data at a time.`;
  }
  if (report.ending === 'processes') {
    const limit = `${limits.processes} processes (HOLDALL_COMMAND_PROCESSES)`;
    return `Ended at the limit of ${limit}. Run fewer at once.`;
  }
  if (passed === 'time') return `Timed out: ended at its time limit of ${limits.timeoutSeconds} s.`;
  if (passed === 'disk') {
    return "Ended at the disk limit: the server's disk is almost full. Remove what is not needed.";
  }
  const { outcome } = (signal.reason ?? {}) as { outcome?: string };
  return outcome === 'interrupted' ? CUT_SHORT : STOPPED;
}
