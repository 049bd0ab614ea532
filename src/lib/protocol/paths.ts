// Workspace paths as text: segments joined by "/", with "" for the workspace itself.

/** Where files from the chat land. */
export const UPLOADS_FOLDER = 'temp';

export function joinPath(...parts: string[]): string {
  return parts.filter(Boolean).join('/');
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folders above `path`, outermost first, without the workspace itself. */
export function ancestorsOf<Path extends string>(path: Path): Path[] {
  const parent = parentOf(path) as Path;
  return parent === '' ? [] : [...ancestorsOf(parent), parent];
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** True for the folder itself and for everything below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Those of `paths` that are within `folder`, as they are called from there. */
export function seenFrom(folder: string, paths: string[]): string[] {
  const start = folder ? folder.length + 1 : 0;
  return paths.flatMap((path) => (isWithin(path, folder) ? path.slice(start) : []));
}

/** Where `path` is after `from` has moved to `to`. */
export function afterMove(path: string, from: string, to: string): string {
  return isWithin(path, from) ? to + path.slice(from.length) : path;
}

export function fileUrl(path: string): string {
  return `/api/files/${path.split('/').map(encodeURIComponent).join('/')}`;
}

/** A file's modification time, which is the last part of its version, and negative before 1970. */
export function modifiedAtOf(version: string): number {
  return parseInt(version.replace(/^.*\b-/, ''), 16) / 1000;
}
