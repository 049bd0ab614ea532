import { LRUCache } from 'lru-cache';
import type { CoreDeps } from '../../storage/core-deps';
import { folderOf, namesByFolder, ROOT, type WorkspacePath } from '../path';
import type { Move, Workspace } from '../workspace';

const GATHER_MS = 100;
const MOST_FOLDERS = 200;
const MOST_MOVES = 200;

/** Gathers changes into `files` notices, at most ten a second. */
export class ChangeNotices {
  #paths = new Set<WorkspacePath>();
  #folders = new Set<WorkspacePath>();
  #cursor: number;
  #timer?: NodeJS.Timeout;
  #sending?: Promise<void>;
  #isClosed = false;
  /** The folders listed last through a link, each with the folder that it leads to. */
  readonly #aliases = new LRUCache<WorkspacePath, WorkspacePath>({ max: 32 });

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
  ) {
    this.#cursor = workspace.catalogue.feed.head;
    workspace.touched.on((paths) => this.#add(paths));
    workspace.watcher?.changed.on(({ paths, moves, folders }) =>
      this.#add([...paths, ...moves.flatMap(({ from, to }) => [from, to])], folders),
    );
  }

  /** A file that is opened as soon as it is made must be in the catalogue before it is renamed. */
  follow(path: WorkspacePath): void {
    const { catalogue } = this.workspace;
    if (!catalogue.entries.get(path)) void catalogue.look([path]);
  }

  alias(shownAs: WorkspacePath, real: WorkspacePath): void {
    if (shownAs !== real) this.#aliases.set(shownAs, real);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#sending;
  }

  #add(paths: WorkspacePath[], folders: WorkspacePath[] = []): void {
    for (const path of paths) this.#paths.add(path);
    for (const folder of [...paths.map(folderOf), ...folders]) this.#folders.add(folder);
    if (this.#isClosed) return;
    this.#timer ??= setTimeout(() => {
      this.#sending = this.#send().catch((err: unknown) => {
        this.core.log.warn({ err }, 'Could not tell of changes');
      });
    }, GATHER_MS).unref();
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
    const moves = await this.#movesAmong([...paths]);
    this.core.notices.emit({ topic: 'files', folders, moves });
  }

  /** A viewer must hear of a rename no later than that the old name is gone. */
  async #movesAmong(paths: WorkspacePath[]): Promise<Move[]> {
    const { catalogue, root } = this.workspace;
    const known = paths.length > MOST_MOVES ? [] : paths.filter((p) => catalogue.entries.get(p));
    for (const [path, names] of namesByFolder(known)) {
      const hasAll = root.inFolder(path, async (at) => names.every((name) => at.lstatNow(name)));
      if (await hasAll.catch(() => false)) continue;
      await catalogue.catchUp();
      break;
    }
    const moves = catalogue.feed.movesAfter(this.#cursor, MOST_MOVES);
    this.#cursor = catalogue.feed.head;
    return moves;
  }
}
