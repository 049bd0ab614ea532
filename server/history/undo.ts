import { HoldallError } from '#protocol/errors';
import { ancestorsOf } from '#protocol/paths';
import { UNDO } from '../workspace/authors';
import type { Folder } from '../workspace/disk/folder';
import { toDisk } from '../workspace/disk/raw-names';
import { folderOf, ROOT, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { Contents } from './contents';
import type { Trash } from './trash';
import { block, type Plan, type Step } from './undo-plan';
import type { UnlockedFolders } from './unlocked-folders';

export interface UndoDeps {
  workspace: Workspace;
  trash: Trash;
  contents: Contents;
  unlocked: UnlockedFolders;
}

/** Carries out a plan. A step that fails gets an obstacle, and a later attempt can finish it. */
export class Undo {
  readonly #gone = new Set<WorkspacePath>();

  constructor(
    private readonly deps: UndoDeps,
    private readonly plan: Plan,
  ) {}

  async run(): Promise<void> {
    const { plan } = this;
    const steps = plan.open;
    const isFolder = ({ target }: Step): boolean => target?.kind === 'folder';
    await this.#unlock(steps);
    await plan.each(steps, 1, (step) => this.#moveBack(step));
    await plan.each(steps.filter(isInTheWay), 1, (step) => this.#remove(step));
    await plan.each(steps.filter(isFolder), 1, (step) => this.#restore(step));
    await plan.each(
      steps.filter((step) => !isFolder(step)),
      16,
      (step) => this.#restore(step),
    );
    await this.#setModes(steps);
  }

  async #unlock(steps: Step[]): Promise<void> {
    const folders = steps.flatMap(({ path, now }) => {
      return now?.kind === 'folder' ? [...ancestorsOf(path), path] : ancestorsOf(path);
    });
    for (const path of new Set(folders)) {
      // Another user's folder stays as it is, and the steps inside it will say so.
      await this.deps.unlocked.unlock(path).catch(() => undefined);
    }
  }

  async #moveBack({ path, source }: Step): Promise<void> {
    if (!source) return;
    // Until the move is done, the file under its new name may be the only one there is.
    block(source, 'failed', `It could not be moved back to ${path}`);
    await this.#assertNoLinks(folderOf(path));
    await this.deps.workspace.move(source.path, path, UNDO, { restoring: true });
    source.obstacle = undefined;
    this.#gone.add(source.path);
  }

  /** A folder goes to the trash in one piece. */
  async #remove({ path, now }: Step): Promise<void> {
    if ([...ancestorsOf(path), path].some((place) => this.#gone.has(place))) return;
    await this.#assertNoLinks(folderOf(path));
    await this.deps.trash.put(path, UNDO, 'undone', now?.kind === 'file' ? now.version : undefined);
    this.#gone.add(path);
  }

  async #restore({ path, target, now, content }: Step): Promise<void> {
    const { workspace, trash, contents } = this.deps;
    if (!target || (target.kind === 'file' && !content)) return;
    await this.#assertNoLinks(path);
    if (content) {
      await workspace.write(path, contents.read(content), UNDO, {
        version: now?.kind === 'file' ? now.version : null,
        mode: content.state.mode,
        restoring: true,
        onReplace: (folder) => trash.keep(folder, path, 'undone'),
      });
    } else if (target.kind === 'link') {
      const link = async (folder: Folder, name: string): Promise<void> => {
        await folder.disk.symlink(toDisk(target.target), folder.at(name));
        await folder.sync();
      };
      await workspace.change(UNDO, [path], () =>
        workspace.root.atName(path, link, { create: true }),
      );
    } else await workspace.makeFolder(path, UNDO, { restoring: true });
  }

  /** Last, and from the inside out, since a mode may close a folder to all that comes after. */
  async #setModes(steps: Step[]): Promise<void> {
    const { root } = this.deps.workspace;
    const { unlocked } = this.deps;
    const setMode = (path: WorkspacePath, mode: number): Promise<void> =>
      root.atName(path, (folder, name) => folder.chmod(name, mode));
    const byPath = new Map(steps.map((step) => [step.path, step]));
    const paths = [...new Set([...byPath.keys(), ...unlocked.paths])].sort().reverse();
    for (const path of paths) {
      const step = byPath.get(path);
      const target = step?.obstacle ? undefined : step?.target;
      if (step && target && target.kind !== 'link') {
        await this.plan.each([step], 1, () => setMode(path, target.mode));
      } else if (!target) await unlocked.lock(path);
    }
    unlocked.forget();
  }

  /** Undo works on the very names that it recorded, never on what a link there leads to. */
  async #assertNoLinks(path: WorkspacePath): Promise<void> {
    if (path === ROOT || (await this.deps.workspace.root.resolve(path)) === path) return;
    throw new HoldallError('conflict', 'A link has taken its place, or that of its folder');
  }
}

/** A file that a file is to replace is swapped in one step, and a folder can stay a folder. */
function isInTheWay({ target, now }: Step): boolean {
  return now !== undefined && (now.kind === 'link' || now.kind !== target?.kind);
}
