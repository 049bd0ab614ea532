import type { AttachmentRef } from '#protocol/attachments';
import { afterMove, isWithin, nameOf, parentOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import type { Ledger } from '$lib/store/ledger';
import type { Edit } from '$lib/store/ledger-edit';
import type { ChipPlace, ChipRecord, UploadRecord } from '$lib/store/records';
import type { Existing } from '../view';

export function uploadsByChip(ledger: Ledger): Map<string, UploadRecord[]> {
  const groups = new Map<string, UploadRecord[]>();
  for (const upload of ledger.rows('uploads').values()) {
    const group = groups.get(upload.chipId);
    if (group) group.push(upload);
    else groups.set(upload.chipId, [upload]);
  }
  return groups;
}

export function uploadsOf(ledger: Ledger, chips: ChipRecord[]): UploadRecord[] {
  if (chips.length === 0) return [];
  const ids = new Set(chips.map(({ id }) => id));
  return [...ledger.rows('uploads').values()].filter(({ chipId }) => ids.has(chipId));
}

export function chipsOfDraft(ledger: Ledger, draftId: string): ChipRecord[] {
  return chipsWhere(ledger, (place) => place.in === 'draft' && place.draftId === draftId);
}

export function chipsOfEntry(ledger: Ledger, entryId: string): ChipRecord[] {
  return chipsWhere(ledger, (place) => place.in === 'outbox' && place.entryId === entryId);
}

function chipsWhere(ledger: Ledger, test: (place: ChipPlace) => boolean): ChipRecord[] {
  return [...ledger.rows('chips').values()].filter(({ place }) => test(place));
}

export function chipOfExisting(
  ledger: Ledger,
  { kind, ...existing }: Existing,
  place: ChipPlace,
): ChipRecord {
  const [name, into] = [nameOf(existing.path), parentOf(existing.path)];
  return { id: newId(), order: ledger.nextOrder(), place, kind, name, into, held: false, existing };
}

/** What was attached from the tree has only its path to be found by, so a later move takes it along. */
export function moveChips(
  ledger: Ledger,
  edit: Edit,
  move: { path: string; to: string; order: number },
): void {
  for (const chip of ledger.rows('chips').values()) {
    const { existing, order } = chip;
    if (!existing || order > move.order || !isWithin(existing.path, move.path)) continue;
    const path = afterMove(existing.path, move.path, move.to);
    edit.put('chips', { ...chip, existing: { ...existing, path } });
  }
}

export function removeChips(ledger: Ledger, edit: Edit, chips: ChipRecord[]): void {
  for (const { id } of chips) edit.remove('chips', id);
  for (const upload of uploadsOf(ledger, chips)) cancelUpload(edit, upload);
}

/** Forgets an upload. Unless it has landed, the server is told to discard its staging (U10). */
export function cancelUpload(edit: Edit, { id, order, landed }: UploadRecord): void {
  edit.remove('uploads', id);
  if (!landed) edit.put('cancels', { id, order });
}

/** What a message says of these chips, or nothing while any of their files has yet to land (C1). */
export function attachmentsOf(ledger: Ledger, chips: ChipRecord[]): AttachmentRef[] | undefined {
  const groups = chips.length > 0 ? uploadsByChip(ledger) : undefined;
  const refs: AttachmentRef[][] = [];
  for (const chip of chips) {
    const landed = (groups?.get(chip.id) ?? []).map((upload) => upload.landed);
    if (!landed.every((file) => file !== undefined)) return undefined;
    const folder = landed[0]?.folder;
    const files = chip.existing ? [chip.existing] : landed;
    refs.push(
      folder ? [{ path: folder }] : files.map(({ path, fileId, hash }) => ({ path, fileId, hash })),
    );
  }
  return refs.flat();
}
