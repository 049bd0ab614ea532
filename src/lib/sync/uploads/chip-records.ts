import { refOf, type AttachmentRef } from '#protocol/attachments';
import { groupBy } from '#protocol/group-by';
import { afterMove, isWithin, nameOf, parentOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import type { Ledger } from '$lib/store/ledger';
import type { Edit } from '$lib/store/ledger-edit';
import type { ChipPlace, ChipRecord, UploadRecord } from '$lib/store/records';
import type { Existing } from '../view';

export function uploadsByChip(ledger: Ledger): Map<string, UploadRecord[]> {
  return groupBy(ledger.rows('uploads').values(), ({ chipId }) => chipId);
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

/** A move takes along the chips that name a path below it: what they attach, and where they land. */
export function moveChips(
  edit: Edit,
  chips: ChipRecord[],
  { path: from, to }: { path: string; to: string },
): void {
  for (const chip of chips) {
    const { existing, place, into } = chip;
    if (existing && isWithin(existing.path, from)) {
      const path = afterMove(existing.path, from, to);
      edit.put('chips', { ...chip, existing: { ...existing, path } });
    } else if (place.in === 'drawer' && isWithin(into, from)) {
      edit.put('chips', { ...chip, into: afterMove(into, from, to) });
    }
  }
}

/** A chip that is closed on its way is taken back. With only failures left, what arrived stays (U10). */
export function removeChips(ledger: Ledger, edit: Edit, chips: ChipRecord[]): void {
  const groups = chips.length > 0 ? uploadsByChip(ledger) : undefined;
  for (const chip of chips) {
    const uploads = groups?.get(chip.id) ?? [];
    const takeBack = uploads.some(({ landed, failure }) => !landed && !failure);
    const asFolder = takeBack && chip.kind === 'folder';
    edit.remove('chips', chip.id);
    for (const upload of uploads) cancelUpload(edit, upload, takeBack && !asFolder);
    // Last, or an upload that is still running would make the folder again.
    if (asFolder) edit.put('cancels', { id: chip.id, order: ledger.nextOrder(), takeBack });
  }
}

/** Forgets an upload. Unless it has landed and may stay, the server is told (U10). */
export function cancelUpload(edit: Edit, upload: UploadRecord, takeBack = false): void {
  const { id, order, landed } = upload;
  edit.remove('uploads', id);
  if (!landed || takeBack) edit.put('cancels', { id, order, takeBack });
  cancelReplaced(edit, upload);
}

export function cancelReplaced(edit: Edit, { replaces = [], order }: UploadRecord): void {
  for (const id of replaces) edit.put('cancels', { id, order });
}

/** Of finished chips in one place that stand for the same thing under one name, the last stays. */
export function removeRepeats(
  ledger: Ledger,
  edit: Edit,
  settled: Map<string, UploadRecord>,
): void {
  const groups = uploadsByChip(ledger);
  const seen = new Set<string>();
  for (const chip of [...ledger.rows('chips').values()].reverse()) {
    const uploads = (groups.get(chip.id) ?? []).map((upload) => settled.get(upload.id) ?? upload);
    const versions = refsOf(chip, uploads)?.map(({ version }) => version);
    if (!versions?.every(Boolean)) continue;
    const key = JSON.stringify([chip.place, chip.name, versions]);
    if (seen.has(key)) {
      edit.remove('chips', chip.id);
      for (const { id } of uploads) edit.remove('uploads', id);
    }
    seen.add(key);
  }
}

/** What a chip stands for, or nothing while any of its files has yet to land. */
export function refsOf(chip: ChipRecord, uploads: UploadRecord[]): AttachmentRef[] | undefined {
  if (chip.existing) return [refOf(chip.existing)];
  const landed = uploads.map((upload) => upload.landed);
  if (!landed.every((file) => file !== undefined)) return undefined;
  return folderRefsOf(uploads) ?? landed.map(refOf);
}

/** A dropped folder, from the moment that it has a place. If it was made again, the new place. */
export function folderRefsOf(uploads: UploadRecord[]): AttachmentRef[] | undefined {
  const { landed } =
    uploads.find(({ landed }) => landed?.isFolderRemade) ?? uploads.find((u) => u.landed) ?? {};
  return landed?.folder ? [{ path: landed.folder, version: landed.folderVersion }] : undefined;
}

/** What a message says of these chips, or nothing while it must wait for them (C1). */
export function attachmentsOf(ledger: Ledger, chips: ChipRecord[]): AttachmentRef[] | undefined {
  const groups = chips.length > 0 ? uploadsByChip(ledger) : undefined;
  const refs = chips.map((chip) => refsOf(chip, groups?.get(chip.id) ?? []));
  if (!refs.every((ofChip) => ofChip !== undefined)) return undefined;
  // Two chips may have come to stand for one file (U6), which is attached once.
  const byIdentity = groupBy(refs.flat(), ({ version, path }) => version || path);
  return [...byIdentity.values()].flatMap((same) => same.slice(0, 1));
}
