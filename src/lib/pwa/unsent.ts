// What this device still owes the server.
import type { Chip, SyncView } from '$lib/sync/view';

type Work = Pick<SyncView, 'chips' | 'outbox'>;

export function unfinishedChips({ chips }: Work): Chip[] {
  return chips.filter((chip) => chip.state !== 'done');
}

/** Work that goes by itself once the server answers, with no tap needed. */
export function hasSendableWork(work: Work): boolean {
  return work.chips.some(isMoving) || work.outbox.some((entry) => entry.state !== 'refused');
}

/** True while a reload would lose a file, as this tab holds the only way to read it (U2). */
export function needsThisTab(work: Work): boolean {
  return unfinishedChips(work).some((chip) => chip.state !== 'error' && chip.copy !== 'saved');
}

function isMoving(chip: Chip): boolean {
  return !chip.held && (chip.state === 'queued' || chip.state === 'uploading');
}
