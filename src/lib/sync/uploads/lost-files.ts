// A file is lost to this device if it changed, or its tab closed, before it was saved.
// Adding it again fixes its chip.
import type { AllowedFileExtensions } from '#protocol/extensions';
import { safeName } from '#protocol/names';
import { nameOf } from '#protocol/paths';
import type { ChipRecord, FileBytes, UploadRecord } from '$lib/store/records';
import type { Tabs } from '../tabs';
import type { Picked } from '../view';
import { sizeOf } from './content';

export interface Recovery {
  files: { upload: UploadRecord; file: FileBytes }[];
  /** The picked items that belong to the chip, whether it has lost them or not. */
  taken: Picked[];
}

export function isLost({ landed, copy, failure, tabId }: UploadRecord, tabs: Tabs): boolean {
  return !landed && (failure?.code === 'source-lost' || (copy !== 'saved' && !tabs.isAlive(tabId)));
}

/** Finds a chip's lost files among `picked`, by name and size. A changed one may have any size. */
export function recover(
  chip: ChipRecord,
  uploads: UploadRecord[],
  picked: Picked[],
  { tabs, extensions }: { tabs: Tabs; extensions: AllowedFileExtensions },
): Recovery | undefined {
  const top = chip.kind === 'folder' ? `${chip.name}/` : '';
  const keyOf = ({ name, size, failure, tabId }: UploadRecord): string =>
    `${top}${name}/${failure?.code === 'source-lost' && tabs.isAlive(tabId) ? '' : size}`;
  const unclaimed = new Map(uploads.map((upload) => [keyOf(upload), upload]));
  const recovery: Recovery = { files: [], taken: [] };
  for (const item of picked) {
    const { file } = item;
    const path = item.path.split('/').map(safeName).join('/');
    if (!path.startsWith(top)) continue;
    const key = file ? `${path}/${unclaimed.has(`${path}/`) ? '' : sizeOf(file)}` : '';
    const upload = unclaimed.get(key);
    unclaimed.delete(key);
    // With a file that the chip never had, it is not the folder that was dropped.
    if (top && file && !upload && !extensions.refusal(nameOf(path))) return undefined;
    if (top || upload) recovery.taken.push(item);
    if (file && upload && isLost(upload, tabs)) recovery.files.push({ upload, file });
  }
  return recovery.files.length > 0 ? recovery : undefined;
}
