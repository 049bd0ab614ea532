import { formatBytes, formatCount } from '#protocol/format';
import { nameOf } from '#protocol/paths';
import type { Chip, Reachability } from '$lib/sync/view';

const WAITING_FOR: Record<Reachability, string | undefined> = {
  online: undefined,
  connecting: 'Connecting',
  offline: 'Waiting for network',
  unreachable: 'Waiting for network',
  'signed-out': 'Waiting for sign-in',
};

const COPY: Record<Chip['copy'], string> = {
  saving: 'saving',
  saved: 'saved',
  unsaved: 'not saved: keep the app open',
  lost: 'not saved: add it again',
};

export function chipTitle(chip: Chip): string {
  return chip.kind === 'batch' ? formatCount(chip.files, 'file') : chip.name;
}

export function percentSent({ size, sentBytes, files, filesDone, filesUnread }: Chip): number {
  const isSizeKnown = size > 0 && !filesUnread;
  return Math.floor(100 * (isSizeKnown ? sentBytes / size : filesDone / Math.max(files, 1)));
}

/** The line under a chip's name. */
export function chipStatus(chip: Chip, reachability: Reachability): string {
  return statusParts(chip, reachability).filter(Boolean).join(' · ');
}

/** What closing an unfinished chip does to the files that have arrived, if any have (U10). */
export function closingNews(chip: Chip, isOnline: boolean): [string, string] | undefined {
  const { state, filesDone, path = chip.into } = chip;
  if (state === 'done' || filesDone === 0) return undefined;
  if (state === 'error') {
    return [`Removed ${chipTitle(chip)}`, `Kept ${formatCount(filesDone, 'file')} in ${path}`];
  }
  const undone = [
    isOnline
      ? 'What it added goes to the trash'
      : 'Once connected, what it added goes to the trash',
    chip.isUpdate && 'what it replaced is put back',
    chip.renamedFrom && 'copies that it renamed get their names back',
  ];
  const stays = 'Files that were edited, attached or dropped again stay.';
  return [`Cancelled ${chipTitle(chip)}`, `${undone.filter(Boolean).join(', and ')}. ${stays}`];
}

function statusParts(chip: Chip, reachability: Reachability): (string | false | undefined)[] {
  const size = chip.filesUnread ? `${formatBytes(chip.size)} so far` : formatBytes(chip.size);
  const count = chip.kind === 'folder' && formatCount(chip.files, 'file');
  if (chip.state === 'done')
    return chip.problem ? [chip.problem.message] : [count, size, renaming(chip)];
  if (chip.state === 'error') {
    const failed = `${chip.filesFailed} of ${formatCount(chip.files, 'file')} failed`;
    const { failedName = '', problem: { message = 'The upload failed' } = {} } = chip;
    if (chip.kind === 'file') return [message];
    return [failed, message.includes(failedName) ? message : `${failedName}: ${message}`];
  }
  if (chip.held) return [count, size, 'only on this device'];

  const amount =
    chip.sentBytes > 0 && !chip.filesUnread ? `${percentSent(chip)}% of ${size}` : size;
  const pause = WAITING_FOR[reachability] ?? chip.problem?.message;
  return [count, amount, ...(pause ? [pause] : pace(chip)), COPY[chip.copy]];
}

function renaming({ kind, renamedFrom }: Chip): string | undefined {
  if (renamedFrom === undefined) return undefined;
  const old = nameOf(renamedFrom);
  return kind === 'file' ? `same as ${old}, which took this name` : `renamed copies such as ${old}`;
}

function pace({ size, sentBytes, bytesPerSecond, filesUnread }: Chip): string[] {
  if (bytesPerSecond <= 0 || filesUnread) return [];
  const seconds = (size - sentBytes) / bytesPerSecond;
  return [`${formatBytes(bytesPerSecond)}/s`, `${formatDuration(seconds)} left`];
}

function formatDuration(seconds: number): string {
  if (seconds < 59) return `${Math.max(1, Math.ceil(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
