import type { FileChange, TurnChanges, UndoResult } from '#protocol/history';
import { formatCount } from '#protocol/format';
import { groupBy } from '#protocol/group-by';
import { nameOf, parentOf } from '#protocol/paths';
import { isPicture, MOST_REMEMBERED_BYTES } from '../model/media';

const MOST_IMAGES = 6;
export const FIRST_ROWS = 6;

/** A long list has a group for the moves between two folders, and one for a folder with many other changes. */
export function groupsOf(rows: FileChange[]): { title?: string; rows: FileChange[] }[] {
  const folderOf = (path: string): string => (parentOf(path) ? `${parentOf(path)}/` : 'Top folder');
  const titleOf = ({ path, movedFrom = path }: FileChange): string =>
    [...new Set([movedFrom, path].map(folderOf))].join(' → ');
  const groups = groupBy(rows, titleOf);
  return rows.flatMap((row): ReturnType<typeof groupsOf> => {
    const [title, all] = [titleOf(row), groups.get(titleOf(row))!];
    const isMoves = all.length > 1 && all.every(({ movedFrom }) => movedFrom);
    const isGroup =
      rows.length > FIRST_ROWS && (isMoves || (all.length > FIRST_ROWS && parentOf(row.path)));
    return !isGroup ? [{ rows: [row] }] : all[0] === row ? [{ title, rows: all }] : [];
  });
}

const VERBS = ['created', 'changed', 'renamed', 'moved', 'deleted', 'unsure'] as const;

export function verbOf({ path, change, movedFrom, contested }: FileChange): (typeof VERBS)[number] {
  if (contested) return 'unsure';
  return !movedFrom ? change : nameOf(movedFrom) === nameOf(path) ? 'moved' : 'renamed';
}

export function summaryOf(rows: FileChange[]): string {
  const verbs = rows.map(verbOf);
  const counts = VERBS.map(
    (kind) => [verbs.filter((verb) => verb === kind).length, kind] as const,
  ).filter(([count]) => count > 0);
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
export function verdictOn({ restored, removed, skipped, kept = [] }: UndoResult): string {
  const done = [
    restored.length > 0 && `${formatCount(restored.length, 'item')} put back`,
    removed.length > 0 && `${formatCount(removed.length, 'item')} moved to the trash`,
  ].filter(Boolean);
  if (done.length === 0) return 'Nothing was undone.';
  const rest = kept[0] ? ` ${formatCount(kept.length, 'change')} kept.` : '';
  return `${skipped.length > 0 ? 'Partly undone' : 'Undone'}: ${done.join(', ')}.${rest}`;
}
