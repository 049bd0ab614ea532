import { HoldallError } from '#protocol/errors';
import { groupBy } from '#protocol/group-by';
import { LIMITS } from '#protocol/limits';
import { ancestorsOf, isWithin, joinPath, nameOf, parentOf, UPLOADS_FOLDER } from '#protocol/paths';

declare const checked: unique symbol;

/** Names joined by "/", none of them empty, "." or "..". The workspace itself is "". */
export type WorkspacePath = string & { readonly [checked]: true };

export const ROOT = '' as WorkspacePath;
export const TEMP = UPLOADS_FOLDER as WorkspacePath;

export function outsideWorkspace(): HoldallError {
  return new HoldallError('outside-workspace', 'Path must be under workspace');
}

export function notFound(path: string): HoldallError {
  return new HoldallError('not-found', `No such file or folder: ${path}`);
}

export function nameTaken(path: string): HoldallError {
  return new HoldallError('name-taken', `${path} already exists`);
}

/** An absolute path is accepted only under `root`, the workspace's own place on disk. */
export function parsePath(text: string, root?: string): WorkspacePath {
  if (text.length > LIMITS.pathChars) {
    throw new HoldallError('invalid-name', `A path can be at most ${LIMITS.pathChars} characters`);
  }
  if (/\0|\p{Cs}/u.test(text)) {
    throw new HoldallError('invalid-name', 'The path holds a character that no name can have');
  }
  const relative = root && isWithin(text, root) ? `.${text.slice(root.length)}` : text;
  if (relative.startsWith('/')) throw outsideWorkspace();
  const names: string[] = [];
  for (const name of relative.split('/')) {
    if (name === '..') {
      if (names.pop() === undefined) throw outsideWorkspace();
    } else if (name !== '' && name !== '.') names.push(name);
  }
  if (names.length > LIMITS.pathDepth) {
    throw new HoldallError('invalid-name', `A path can be at most ${LIMITS.pathDepth} levels deep`);
  }
  return names.join('/') as WorkspacePath;
}

export function assertNotRoot(path: WorkspacePath): void {
  if (path === ROOT) {
    throw new HoldallError('invalid-name', 'Name a file or folder in the workspace');
  }
}

export function assertOneName(name: string): void {
  if (/^\.{0,2}$|[/\0]/.test(name)) throw outsideWorkspace();
}

export function childOf(folder: WorkspacePath, name: string): WorkspacePath {
  assertOneName(name);
  return joinPath(folder, name) as WorkspacePath;
}

export function folderOf(path: WorkspacePath): WorkspacePath {
  return parentOf(path) as WorkspacePath;
}

export function namesOf(path: WorkspacePath): string[] {
  return path === ROOT ? [] : path.split('/');
}

/** Leaves out each path that lies below another one. */
export function outermost(paths: Iterable<WorkspacePath>): WorkspacePath[] {
  const all = new Set(paths);
  if (all.has(ROOT)) return [ROOT];
  return [...all].filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)));
}

/** Some paths, with all that is below them. */
export class Region {
  readonly #own = new Set<string>();
  readonly #above = new Set<string>();

  constructor(paths: WorkspacePath[]) {
    this.add(paths);
  }

  add(paths: WorkspacePath[]): void {
    for (const path of paths) this.#own.add(path);
    for (const folder of paths.flatMap(ancestorsOf)) this.#above.add(folder);
  }

  holds(path: WorkspacePath): boolean {
    return [...ancestorsOf(path), path].some((one) => this.#own.has(one));
  }

  overlaps(path: WorkspacePath): boolean {
    return this.#above.has(path) || this.holds(path);
  }
}

export function namesByFolder(paths: Iterable<WorkspacePath>): [WorkspacePath, string[]][] {
  return [...groupBy(paths, folderOf)].map(([folder, all]) => [folder, all.map(nameOf)]);
}

export function shallowestFirst(a: { path: WorkspacePath }, b: { path: WorkspacePath }): number {
  return namesOf(a.path).length - namesOf(b.path).length || (a.path < b.path ? -1 : 1);
}
