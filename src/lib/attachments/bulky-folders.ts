import type { Found } from './picking';

/** Folders that tools fill, and that a project seldom needs in order to be read. */
const BULKY = new Set(['node_modules', '.git', '.venv', '__pycache__']);

export interface Census {
  files: number;
  /** How many of the files lie in each kind of bulky folder. */
  bulky: Map<string, number>;
}

/** The outermost one that holds the item. A folder that was itself dropped is plainly wanted. */
function bulkyFolderOf({ path, source }: Found): string | undefined {
  const folders = path.split('/').slice(1, source ? -1 : undefined);
  return folders.find((name) => BULKY.has(name));
}

export function takeCensus(found: Found[]): Census {
  const files = found.filter((item) => item.source);
  const bulky = new Map<string, number>();
  for (const file of files) {
    const name = bulkyFolderOf(file);
    if (name) bulky.set(name, (bulky.get(name) ?? 0) + 1);
  }
  return { files: files.length, bulky };
}

export function leaveOut(found: Found[], names: string[]): Found[] {
  return found.filter((item) => !names.includes(bulkyFolderOf(item) ?? ''));
}
