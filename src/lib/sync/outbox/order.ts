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
  const elsewhere =
    applied.type === 'write-file' && outcome.path !== path ? outcome.path : undefined;

  const rebased: OutboxRecord[] = [];
  for (const entry of queue) {
    const { operation } = entry;
    if (isChatOperation(operation) || operation.type === 'make-folder') continue;
    if (operation.path === path && operation.version === before && !mayBeRivals(done, entry)) {
      if (!elsewhere) rebased.push({ ...entry, operation: { ...operation, version } });
      // Further edits go on in a copy kept beside. A move or delete stays stale, and is refused.
      else if (operation.type === 'write-file' || outcome.followed) {
        rebased.push({ ...entry, operation: { ...operation, path: elsewhere, version } });
      }
    } else if (operation.type === 'delete' && isWithin(path, operation.path)) {
      const own = [...(operation.own ?? []), version];
      rebased.push({ ...entry, operation: { ...operation, own } });
    }
    if (operation.type === 'move') path = afterMove(path, operation.path, operation.to);
    if (operation.type === 'delete' && isWithin(path, operation.path)) break;
  }
  // Edits that were begun there meanwhile have not seen the ones that now join them.
  const isJoined = rebased.some((entry) => isEditOf(entry, elsewhere));
  const rivals = isJoined ? queue.filter((entry) => isEditOf(entry, elsewhere)) : [];
  return [...rebased, ...rivals.map((entry) => ({ ...entry, isRival: true as const }))];
}

function isEditOf({ operation }: OutboxRecord, path: string | undefined): boolean {
  return operation.type === 'write-file' && operation.path === path;
}

/**
 * Operations queued behind a move name its file by the new path. Once the move is cancelled or
 * refused, this gives them as they must be to reach the file where it has stayed.
 */
export function withoutMove(
  { path: from, to }: { path: string; to: string },
  queue: OutboxRecord[],
): OutboxRecord[] {
  const changed: OutboxRecord[] = [];
  for (const entry of queue) {
    const { operation } = entry;
    if (isChatOperation(operation) || entry.state !== 'waiting') continue;
    // Another file takes the new name, which is free after all.
    if (operation.type === 'move' && isWithin(to, operation.to)) break;
    if (pathsOf(operation).some((path) => isWithin(path, to))) {
      const back = { ...operation, path: afterMove(operation.path, to, from) };
      if (back.type === 'move') back.to = afterMove(back.to, to, from);
      changed.push({ ...entry, operation: back });
    }
    if (operation.type === 'delete' && isWithin(to, operation.path)) break;
    if (operation.type !== 'move') continue;
    if (operation.path === to) break;
    from = afterMove(from, operation.path, operation.to);
    to = afterMove(to, operation.path, operation.to);
  }
  return changed;
}

/** Whether `later` saves the first text of a file that `creation` was to make, and so makes it too. */
export function fillsIn(creation: Operation, later: Operation): boolean {
  if (creation.type !== 'write-file' || later.type !== 'write-file') return false;
  const areNew = creation.version === null && later.version === null;
  return areNew && creation.path === later.path && creation.text === '' && later.text !== '';
}

/** A tab that was open already may have begun its edit from the text before the other's. */
function mayBeRivals(earlier: OutboxRecord, later: OutboxRecord): boolean {
  const areEdits = earlier.operation.type === 'write-file' && later.operation.type === 'write-file';
  const isOtherTab = later.tab.id !== earlier.tab.id && later.tab.startedAt <= earlier.createdAt;
  return areEdits && (isOtherTab || later.isRival !== earlier.isRival);
}
