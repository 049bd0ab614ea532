import type { Logger } from 'pino';
import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import { BackgroundJobs } from '../storage/background-jobs';
import { TEMP, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { Documents } from './documents';
import { formatByName } from './formats';

const QUIET_MS = 200;
/** Of a larger drop, the rest is read when it is asked for. */
const MOST_WAITING = 100;

/** Reads uploads once they stop landing, while the user still types the question about them. */
export function readAhead(
  workspace: Workspace,
  documents: Documents,
  log: Logger,
): () => Promise<void> {
  const jobs = new BackgroundJobs(log);
  const waiting = new Set<WorkspacePath>();
  let isQuiet = true;

  const read = async (path: WorkspacePath, signal: AbortSignal): Promise<void> => {
    const file = await workspace.open(path);
    try {
      const document = await documents.open(file, path, { signal, priority: 'background' });
      if (document?.format === 'image') await Promise.all([document.picture(), document.ocr(1)]);
      const draft = document?.draft();
      await draft?.next();
      await draft?.return(undefined);
    } finally {
      await file.close();
    }
  };
  const putOff = jobs.after(QUIET_MS, 'read new documents', async (signal) => {
    isQuiet = true;
    for (const path of waiting) {
      if (!isQuiet) return;
      waiting.delete(path);
      await read(path, signal).catch((error: unknown) => {
        // Whoever asks for the file is told why it cannot be read.
        if (!(error instanceof HoldallError)) throw error;
      });
    }
  });
  const stop = workspace.touched.on((paths) => {
    for (const path of paths) {
      if (waiting.size < MOST_WAITING && isWithin(path, TEMP) && formatByName(path)) {
        waiting.add(path);
      }
    }
    if (waiting.size === 0) return;
    isQuiet = false;
    putOff();
  });
  return () => {
    stop();
    return jobs.close();
  };
}
