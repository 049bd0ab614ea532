// Turns what a browser hands over in a drop, a paste or a picker into one flat list.
import { joinPath } from '#protocol/paths';

/** A dropped folder's files stay unopened entries until the user has chosen which to keep. */
export interface Found {
  path: string;
  /** Absent for an empty folder, and for one that could not be read. */
  source?: File | FileSystemFileEntry;
  isUnreadable?: boolean;
}

export function carriesFiles(transfer: DataTransfer | null): transfer is DataTransfer {
  return transfer?.types.includes('Files') ?? false;
}

/** Spreadsheets and word processors put a picture of the selection beside its text. */
export function pastesAsFiles(clipboard: DataTransfer | null): clipboard is DataTransfer {
  if (!carriesFiles(clipboard)) return false;
  const isRichText = ['text/html', 'text/rtf'].some((type) => clipboard.types.includes(type));
  const text = clipboard.getData('text/plain').trim();
  // A copied web image may bring its address as the text.
  return !isRichText || text === '' || /^https?:\/\/\S+$/.test(text);
}

/** Takes an input's files and empties it, so that picking the same ones again is a change. */
export function foundInInput(input: HTMLInputElement): Found[] {
  const files = [...(input.files ?? [])];
  input.value = '';
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, source: file }));
}

/** Call it during the event: a transfer's items are gone once the handler returns. */
export async function foundInTransfer(transfer: DataTransfer): Promise<Found[]> {
  const items = [...transfer.items].map(async (item): Promise<Found[]> => {
    const entry = item.webkitGetAsEntry();
    if (entry && isFolder(entry)) return walk(entry, entry.name);
    const file = item.getAsFile();
    return file ? [{ path: file.name, source: file }] : [];
  });
  return (await Promise.all(items)).flat();
}

async function walk(folder: FileSystemDirectoryEntry, path: string): Promise<Found[]> {
  const children = await childrenOf(folder).catch(() => undefined);
  if (!children) return [{ path, isUnreadable: true }];
  if (children.length === 0) return [{ path }];
  const found: Found[][] = [];
  for (const child of children) {
    const childPath = joinPath(path, child.name);
    if (isFolder(child)) found.push(await walk(child, childPath));
    else found.push([{ path: childPath, source: child as FileSystemFileEntry }]);
  }
  return found.flat();
}

/** Chromium gives at most 100 entries a call, and an empty list at the end. */
async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return children;
    children.push(...batch);
  }
}

function isFolder(entry: FileSystemEntry): entry is FileSystemDirectoryEntry {
  return entry.isDirectory;
}
