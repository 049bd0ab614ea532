import {
  isChatOperation,
  type FileOperation,
  type Operation,
  type Outcome,
} from '#protocol/operations';
import { afterMove, isWithin } from '#protocol/paths';
import type { OutboxRecord } from '$lib/store/records';

/** The outbox keeps order per conversation and per path (C5). */
export function mustFollow(later: Operation, earlier: Operation): boolean {
  if (isChatOperation(earlier)) {
    return isChatOperation(later) && later.conversationId === earlier.conversationId;
  }
  // A message may speak of any file that was changed before it was written.
  if (isChatOperation(later)) return later.type === 'send-message';
  return pathsOf(later).some((a) => pathsOf(earlier).some((b) => isWithin(a, b) || isWithin(b, a)));
}

function pathsOf(operation: FileOperation): string[] {
  return operation.type === 'move' ? [operation.path, operation.to] : [operation.path];
}

/**
 * Operations queued behind `done` carry the version from before it. This gives those that must
 * now carry the one it made, or else the device's own edits would look like someone else's.
 */
export function rebase(
  done: OutboxRecord,
  outcome: Outcome,
  queue: OutboxRecord[],
): OutboxRecord[] {
  const applied = done.operation;
  if (isChatOperation(applied) || applied.type === 'delete' || !outcome.version) return [];
  const { version } = outcome;
  const before = 'version' in applied ? applied.version : null;
  let path = applied.type === 'move' ? applied.to : applied.path;
  const keptBeside =
    applied.type === 'write-file' && outcome.path !== path ? outcome.path : undefined;

  const rebased: OutboxRecord[] = [];
  for (const entry of queue) {
    const { operation } = entry;
    if (isChatOperation(operation) || operation.type === 'make-folder') continue;
    if (operation.path === path && operation.version === before && !mayBeRivals(done, entry)) {
      if (!keptBeside) rebased.push({ ...entry, operation: { ...operation, version } });
      // Further edits go on in the copy. A move or delete stays stale, and is refused.
      else if (operation.type === 'write-file') {
        rebased.push({ ...entry, operation: { ...operation, path: keptBeside, version } });
      }
    }
    if (operation.type === 'move') path = afterMove(path, operation.path, operation.to);
    if (operation.type === 'delete' && isWithin(path, operation.path)) break;
  }
  return rebased;
}

/** A tab that was open already may have begun its edit from the text before the other's. */
function mayBeRivals(earlier: OutboxRecord, later: OutboxRecord): boolean {
  const areEdits = earlier.operation.type === 'write-file' && later.operation.type === 'write-file';
  return areEdits && later.tab.id !== earlier.tab.id && later.tab.startedAt < earlier.createdAt;
}
