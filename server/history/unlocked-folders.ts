import type { Setting, Settings } from '../storage/settings';
import { ifUnreadable, type Confinement } from '../workspace/disk/confinement';
import type { WorkspacePath } from '../workspace/path';
import { stateOf } from '../workspace/catalogue/file-state';

const OPEN_TO_OWNER = 0o700;

/** The closed folders that an undo opens to work in. Their modes are stored, to outlast a crash. */
export class UnlockedFolders {
  readonly #modes: Setting<[WorkspacePath, number][]>;

  constructor(
    settings: Settings,
    private readonly root: Confinement,
  ) {
    this.#modes = settings.define<[WorkspacePath, number][]>('history-unlocked', []);
  }

  get paths(): WorkspacePath[] {
    return this.#modes.get().map(([path]) => path);
  }

  async unlock(path: WorkspacePath): Promise<void> {
    const mode = await this.#modeOf(path);
    if (mode === undefined || (mode & OPEN_TO_OWNER) === OPEN_TO_OWNER) return;
    this.#modes.set([...this.#modes.get(), [path, mode]]);
    await this.#chmod(path, mode | OPEN_TO_OWNER);
  }

  /** Leaves a folder that has been given some other mode since. */
  async lock(path: WorkspacePath): Promise<void> {
    const [, mode] = this.#modes.get().findLast(([unlocked]) => unlocked === path) ?? [];
    if (mode === undefined || (await this.#modeOf(path)) !== (mode | OPEN_TO_OWNER)) return;
    await this.#chmod(path, mode).catch(ifUnreadable);
  }

  /** One folder, or all. */
  forget(only?: WorkspacePath): void {
    const rest = this.#modes.get().filter(([path]) => only !== undefined && path !== only);
    if (rest.length < this.paths.length) this.#modes.set(rest);
  }

  /** After a crash. It goes from the inside out, as a mode may close the way in. */
  async lockAll(): Promise<void> {
    for (const path of this.paths.sort().reverse()) await this.lock(path);
    this.forget();
  }

  async #modeOf(path: WorkspacePath): Promise<number | undefined> {
    const state = await this.root
      .atName(path, async (folder, name) => stateOf(folder, name, await folder.lstat(name)))
      .catch(ifUnreadable);
    return state?.kind === 'folder' ? state.mode : undefined;
  }

  #chmod(path: WorkspacePath, mode: number): Promise<void> {
    return this.root.atName(path, (folder, name) => folder.chmod(name, mode));
  }
}
