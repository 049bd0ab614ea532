import { extensionOf } from '#protocol/extensions';
import type { FileChange, TurnChanges, UndoResult } from '#protocol/history';
import { formatCount } from '#protocol/format';
import { MOST_REMEMBERED_BYTES, mediaOf } from '../model/media';

const MOST_IMAGES = 6;

/** A rename is one row, under the new name. */
export function rowsOf(changes: FileChange[]): FileChange[] {
  return changes.filter(({ movedTo }) => !movedTo);
}

export function verbOf({
  change,
  movedFrom,
  contested,
}: FileChange): FileChange['change'] | 'renamed' | 'unsure' {
  return contested ? 'unsure' : movedFrom ? 'renamed' : change;
}

export function isPicture(path: string): boolean {
  return mediaOf(path)?.kind === 'image' || extensionOf(path) === '.svg';
}

export function summaryOf({ changes, total }: TurnChanges): string {
  if (total > changes.length) return formatCount(total, 'change');
  const verbs = rowsOf(changes).map(verbOf);
  const counts = (['created', 'changed', 'renamed', 'deleted', 'unsure'] as const)
    .map((kind) => [verbs.filter((verb) => verb === kind).length, kind] as const)
    .filter(([count]) => count > 0);
  const amount = (count: number): string =>
    counts.length === 1 ? formatCount(count, 'item') : String(count);
  return counts
    .map(
      ([count, kind]) => `${amount(count)} ${kind === 'unsure' ? 'perhaps by someone else' : kind}`,
    )
    .join(', ');
}

export function imagesIn({ changes }: TurnChanges): FileChange[] {
  return changes
    .filter(({ kind, change }) => kind === 'file' && change !== 'deleted')
    .filter(({ path, contested }) => isPicture(path) && !contested)
    .filter(({ size }) => size <= MOST_REMEMBERED_BYTES)
    .slice(0, MOST_IMAGES);
}

/** Claims no more than was done. */
export function verdictOn({ restored, removed, skipped }: UndoResult): string {
  const done = [
    restored.length > 0 && `${formatCount(restored.length, 'item')} put back`,
    removed.length > 0 && `${formatCount(removed.length, 'item')} moved to the trash`,
  ].filter(Boolean);
  if (done.length === 0) return 'Nothing was undone.';
  return `${skipped.length > 0 ? 'Partly undone' : 'Undone'}: ${done.join(', ')}.`;
}
