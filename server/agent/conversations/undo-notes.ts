// What happens to a run after its end, and how the model comes to know.
import type { UndoResult } from '#protocol/files';
import type { Records } from './records';
import { notice } from './transcript';

const LISTED_PATHS = 30;

/** Takes a message's runs out of the model's sight. What they did to files stays, so it is told. */
export function discardRuns({ runs, transcriptOf }: Records, messageId: string): void {
  for (const { id, conversationId, changedPaths } of runs.ofMessage(messageId)) {
    const transcript = transcriptOf(conversationId);
    runs.discard(id);
    transcript.discard(id);
    if (changedPaths.length === 0) continue;
    const text = 'The user discarded a turn of yours. Its changes to these files still stand';
    transcript.add(null, notice(`${text}: ${listOf(changedPaths)}`));
  }
}

export function recordUndo(records: Records, runId: string, result: UndoResult): void {
  const run = records.runs.find(runId);
  if (!run) return;
  const skipped = result.skipped.map(({ path }) => path);
  const outcomes = {
    'Back as they were before it': result.restored,
    Removed: result.removed,
    'Not undone': skipped,
  };
  const lines = Object.entries(outcomes)
    .filter(([, paths]) => paths.length > 0)
    .map(([label, paths]) => `${label}: ${listOf(paths)}`);
  const text = ['The user undid the file changes of an earlier turn.', ...lines].join('\n');
  records.log.append(run.conversationId, { type: 'turn-undone', runId, result }, () => {
    records.runs.setChangedPaths(runId, skipped);
    records.transcriptOf(run.conversationId).add(runId, notice(text));
  });
}

function listOf(paths: string[]): string {
  const listed = paths.slice(0, LISTED_PATHS).map((path) => JSON.stringify(path));
  const rest = paths.length - listed.length;
  return listed.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
