import { LRUCache } from 'lru-cache';
import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import type { CoreDeps } from '../../storage/core-deps';
import { folderOf, ROOT, type WorkspacePath } from '../path';
import type { Changes } from './watcher';
import type { Move, Workspace, WorkspaceEntry } from '../workspace';

const GATHER_MS = 100;
const MOST_FOLDERS = 200;
const REMEMBERED = { max: 32 };
const MOST_CANDIDATES = 50;

/** Gathers changes into `files` notices, at most ten a second. */
export class ChangeNotices {
  #paths = new Set<WorkspacePath>();
  #folders = new Set<WorkspacePath>();
  #moves: Move[] = [];
  #timer?: NodeJS.Timeout;
  /** The versions of the files opened last, by which a rename from outside is recognised. */
  readonly #followed = new LRUCache<WorkspacePath, string>(REMEMBERED);
  /** The folders listed last through a link, each with the folder that it leads to. */
  readonly #aliases = new LRUCache<WorkspacePath, WorkspacePath>(REMEMBERED);

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
  ) {}

  add({ paths, folders }: Changes): void {
    for (const path of paths) this.#paths.add(path);
    for (const folder of [...paths.map(folderOf), ...folders]) this.#folders.add(folder);
    this.#timer ??= setTimeout(() => void this.#send(), GATHER_MS).unref();
  }

  addMove(move: Move): void {
    this.#noteMove(move);
    this.add({ paths: [move.from, move.to], folders: [] });
  }

  follow({ path, version }: Pick<WorkspaceEntry, 'path' | 'version'>): void {
    this.#followed.set(path, version);
  }

  alias(shownAs: WorkspacePath, real: WorkspacePath): void {
    if (shownAs !== real) this.#aliases.set(shownAs, real);
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #noteMove({ from, to }: Move): void {
    this.#moves.push({ from, to });
    for (const [path, version] of [...this.#followed]) {
      if (!isWithin(path, from)) continue;
      this.#followed.delete(path);
      this.#followed.set(afterMove(path, from, to) as WorkspacePath, version);
    }
  }

  async #send(): Promise<void> {
    const paths = this.#paths;
    for (const [shownAs, real] of this.#aliases) {
      if (this.#folders.has(real)) this.#folders.add(shownAs);
    }
    const listable = !paths.has(ROOT) && this.#folders.size <= MOST_FOLDERS;
    const folders = listable ? [...this.#folders] : undefined;
    this.#timer = undefined;
    this.#paths = new Set();
    this.#folders = new Set();
    if (paths.size <= MOST_CANDIDATES) await this.#findOutsideMoves(paths);
    this.core.notices.emit({ topic: 'files', folders, moves: this.#moves.splice(0) });
  }

  async #findOutsideMoves(changed: Set<WorkspacePath>): Promise<void> {
    const versionAt = async (path: WorkspacePath): Promise<string | undefined> =>
      (await this.workspace.stat(path).catch(() => undefined))?.version;
    for (const [path, version] of [...this.#followed]) {
      const from = [...ancestorsOf(path), path].find((candidate) => changed.has(candidate));
      if (!from || (await versionAt(path))) continue;
      for (const to of changed) {
        const matches = (await versionAt(afterMove(path, from, to) as WorkspacePath)) === version;
        if (matches && this.#followed.has(path)) this.#noteMove({ from, to });
      }
    }
  }
}
