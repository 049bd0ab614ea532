import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import { formatCount } from '#protocol/format';
import { LIMITS, MiB } from '#protocol/limits';
import { safeName } from '#protocol/names';
import { nameOf, UPLOADS_FOLDER } from '#protocol/paths';
import { newId } from '#protocol/schema';
import type { ChipRecord, FileBytes, UploadRecord } from '$lib/store/records';
import type { AddOptions, Picked, Refused } from '../view';
import { sizeOf } from './content';

/** More loose files than this share one chip. */
const MOST_SINGLE_CHIPS = 12;
/** Every tab holds the records in memory, and reads them all again when another tab writes. */
const MOST_INLINE_BYTES = 8 * MiB;

export interface Intake {
  chips: Omit<ChipRecord, 'order'>[];
  uploads: { record: Omit<UploadRecord, 'order' | 'tabId'>; file?: FileBytes }[];
  refused: Refused[];
}

/** Sorts a drop into chips and their uploads, less what the extension policy refuses (U9). */
export function planIntake(
  picked: Picked[],
  { place, into = UPLOADS_FOLDER, projectId, held = false, update = [] }: AddOptions,
  extensions: AllowedFileExtensions,
): Intake {
  const intake: Intake = { chips: [], uploads: [], refused: [] };
  const allowed = picked.filter(({ path, file }) => {
    const message = file && extensions.refusal(safeName(nameOf(path)));
    if (message) intake.refused.push({ path, message });
    return !message;
  });
  const looseFiles = allowed.filter(isLoose).length;
  assertAtMost(allowed.length, LIMITS.filesInDrop, 'Add fewer, or an archive of them');
  if (place.in !== 'drawer') assertAtMost(looseFiles, LIMITS.attachments, 'Add their folder');

  const shared = new Map<string, Intake['chips'][number]>();
  const chipFor = (kind: ChipRecord['kind'], name: string): Intake['chips'][number] => {
    const key = `${kind}/${name}`;
    const known = shared.get(key);
    if (known) return known;
    const chip = { id: newId(), place, kind, name: name && safeName(name), into, projectId, held };
    intake.chips.push(chip);
    if (kind !== 'file') shared.set(key, chip);
    return chip;
  };

  const looseKind = looseFiles > MOST_SINGLE_CHIPS ? 'batch' : 'file';
  for (const item of allowed) {
    const [top = '', ...below] = item.path.split('/');
    const { file } = item;
    const size = file ? sizeOf(file) : 0;
    const kind = isLoose(item) ? looseKind : 'folder';
    const chip = chipFor(kind, kind === 'batch' ? '' : top);
    if (kind === 'folder') {
      chip.files = (chip.files ?? 0) + (file ? 1 : 0);
      chip.update = update.includes(chip.name);
    }
    const name = (isLoose(item) ? [top] : below).map(safeName).join('/');
    const copy = size === 0 ? 'saved' : 'saving';
    intake.uploads.push({
      file,
      record: { id: newId(), chipId: chip.id, name, size, isFolder: !file, copy },
    });
  }
  return intake;
}

/** A file that came as bytes is saved in its own record, which takes one write in place of three. */
export function withSmallFilesInline(intake: Intake): Intake {
  let room = MOST_INLINE_BYTES;
  const uploads = intake.uploads.map((upload): Intake['uploads'][number] => {
    const { record, file } = upload;
    if (!ArrayBuffer.isView(file) || file.length > room) return upload;
    room -= file.length;
    return { file, record: { ...record, copy: 'saved', bytes: file } };
  });
  return { ...intake, uploads };
}

function isLoose({ path, file }: Picked): boolean {
  return file !== undefined && !path.includes('/');
}

function assertAtMost(count: number, limit: number, advice: string): void {
  if (count <= limit) return;
  const most = limit.toLocaleString('en');
  const message = `${formatCount(count, 'file')} are more than the ${most} that one drop can hold`;
  throw new HoldallError('too-large', `${message}. ${advice}.`);
}
