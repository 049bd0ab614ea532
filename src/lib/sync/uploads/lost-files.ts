// A file is lost to this device if it changed, or its tab closed, before it was saved.
// Adding it again fixes its chip.
import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import { groupBy } from '#protocol/group-by';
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

export function lost(cause: string): HoldallError {
  return new HoldallError('source-lost', `${cause}. Add it again: what has arrived is not resent.`);
}

export function closedEarly({ name }: UploadRecord): HoldallError {
  return lost(`The app was closed before ${name} was saved on this device`);
}

/** Finds a chip's lost files among `picked`, by name and size. A changed or unread one may have any. */
export function recover(
  chip: ChipRecord,
  uploads: UploadRecord[],
  picked: Picked[],
  { tabs, extensions }: { tabs: Tabs; extensions: AllowedFileExtensions },
): Recovery | undefined {
  const top = chip.kind === 'folder' ? `${chip.name}/` : '';
  const keyOf = ({ name, size, failure, tabId, isUnread }: UploadRecord): string => {
    const hasChanged = failure?.code === 'source-lost' && tabs.isAlive(tabId);
    return `${top}${name}/${isUnread || hasChanged ? '' : size}`;
  };
  // Loose files from several folders may share a name.
  const unclaimed = groupBy(uploads, keyOf);
  const claim = (key: string): UploadRecord | undefined => unclaimed.get(key)?.shift();
  const recovery: Recovery = { files: [], taken: [] };
  for (const item of picked) {
    const { file } = item;
    const path = item.path.split('/').map(safeName).join('/');
    if (!path.startsWith(top)) continue;
    const upload = file && (claim(`${path}/${sizeOf(file)}`) ?? claim(`${path}/`));
    // With a file that the chip never had, it is not the folder that was dropped.
    if (top && file && !upload && !extensions.refusal(nameOf(path))) return undefined;
    if (top || upload) recovery.taken.push(item);
    if (file && upload && isLost(upload, tabs)) recovery.files.push({ upload, file });
  }
  return recovery.files.length > 0 ? recovery : undefined;
}
