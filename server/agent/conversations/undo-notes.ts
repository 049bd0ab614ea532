// What happens to a run after its end, and how the model comes to know.
import type { UndoResult } from '#protocol/history';
import { seenFrom } from '#protocol/paths';
import type { Projects } from '../../projects/projects';
import type { ModelMessage } from '../../models/model';
import type { Records } from './records';
import type { StoredRun } from './run-table';
import { notice } from './app-tags';

const LISTED_PATHS = 30;

/** The model does not see the runs of other branches, but it does see what they did to files. */
export function noticeOfChanges(unseen: StoredRun[], folder: string): ModelMessage[] {
  const paths = seenFrom(folder, [...new Set(unseen.flatMap(({ changedPaths }) => changedPaths))]);
  const text = 'The user set aside a turn of yours. Its changes to these files still stand';
  return paths.length > 0 ? [notice(`${text}: ${listOf(paths)}`)] : [];
}

export function recordUndo(
  records: Records,
  runId: string,
  result: UndoResult,
  projects: Projects,
): void {
  const run = records.runs.find(runId);
  if (!run) return;
  const folder = projects.lastFolderOf(records.conversations.projectOf(run.conversationId)) ?? '';
  const skipped = result.skipped.map(({ path }) => path);
  const { movedBack = [], kept = [] } = result;
  const outcomes = {
    'Back as they were before it': result.restored,
    Removed: result.removed,
    'Renamed back, so no longer there': movedBack,
    'Kept as you left them': kept,
    'Not undone': skipped,
  };
  const lines = Object.entries(outcomes)
    .map(([label, paths]) => [label, seenFrom(folder, paths)] as const)
    .filter(([, paths]) => paths.length > 0)
    .map(([label, paths]) => `${label}: ${listOf(paths)}`);
  const lead = `The user undid ${kept[0] ? 'some of ' : ''}the file changes of an earlier turn.`;
  const text = [lead, ...lines].join('\n');
  records.log.append(run.conversationId, { type: 'turn-undone', runId, result }, () => {
    records.runs.setChangedPaths(runId, [...skipped, ...kept]);
    records.transcriptOf(run.conversationId).add(null, notice(text));
  });
}

function listOf(paths: string[]): string {
  const listed = paths.slice(0, LISTED_PATHS).map((path) => JSON.stringify(path));
  const rest = paths.length - listed.length;
  return listed.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
