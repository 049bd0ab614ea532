import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import { formatCount } from '#protocol/format';
import { LIMITS } from '#protocol/limits';
import { safeName } from '#protocol/names';
import { nameOf, UPLOADS_FOLDER } from '#protocol/paths';
import { newId } from '#protocol/schema';
import type { ChipRecord, FileBytes, UploadRecord } from '$lib/store/records';
import type { AddOptions, Picked, Refused } from '../view';

/** More loose files than this share one chip. */
const MOST_SINGLE_CHIPS = 12;

export interface Intake {
  chips: Omit<ChipRecord, 'order'>[];
  /** A file's record is that of an unread one, also if the file is at hand. */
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
  const allowed = picked.filter((item) => {
    const { path } = item;
    const message = isFile(item) && extensions.refusal(safeName(nameOf(path)));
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
    const { file, unreadId: id = newId() } = item;
    const kind = isLoose(item) ? looseKind : 'folder';
    const chip = chipFor(kind, kind === 'batch' ? '' : top);
    if (kind === 'folder') {
      chip.files = (chip.files ?? 0) + (isFile(item) ? 1 : 0);
      chip.update = update.includes(chip.name);
    }
    const name = (isLoose(item) ? [top] : below).map(safeName).join('/');
    const state = isFile(item)
      ? ({ isFolder: false, isUnread: true, copy: 'saving' } as const)
      : ({ isFolder: true, copy: 'saved' } as const);
    intake.uploads.push({ file, record: { id, chipId: chip.id, name, size: 0, ...state } });
  }
  return intake;
}

function isFile({ file, unreadId }: Picked): boolean {
  return file !== undefined || unreadId !== undefined;
}

function isLoose(item: Picked): boolean {
  return isFile(item) && !item.path.includes('/');
}

function assertAtMost(count: number, limit: number, advice: string): void {
  if (count <= limit) return;
  const most = limit.toLocaleString('en');
  const message = `${formatCount(count, 'file')} are more than the ${most} that one drop can hold`;
  throw new HoldallError('too-large', `${message}. ${advice}.`);
}
