import { HoldallError } from '#protocol/errors';
import { ancestorsOf, isWithin } from '#protocol/paths';
import { UNDO } from '../workspace/authors';
import { isSame } from '../workspace/catalogue/file-state';
import type { Folder } from '../workspace/disk/folder';
import { toDisk } from '../workspace/disk/raw-names';
import { folderOf, ROOT, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { VersionReader } from './version-reader';
import type { Trash } from './trash';
import { block, type Plan, type Step } from './undo-plan';
import type { UnlockedFolders } from './unlocked-folders';

export interface UndoDeps {
  workspace: Workspace;
  trash: Trash;
  reader: VersionReader;
  unlocked: UnlockedFolders;
}

/** Carries out a plan. A step that fails gets an obstacle, and a later attempt can finish it. */
export class Undo {
  readonly #gone = new Set<WorkspacePath>();
  /** What could not be moved back, and must not go to the trash with its folder. */
  readonly #stuck: WorkspacePath[] = [];
  readonly #trashed: string[] = [];

  constructor(
    private readonly deps: UndoDeps,
    private readonly plan: Plan,
  ) {}

  /** The paths that it changes, and both names of each folder that it only renames. */
  get reach(): { paths: WorkspacePath[]; moved: WorkspacePath[] } {
    const { open } = this.plan;
    const entered = new Set(open.flatMap(({ path }) => ancestorsOf(path)));
    const moved = open
      .map(({ path, source }) => (source?.isCarried ? [path, source.path] : []))
      .filter((ends) => !ends.some((end) => entered.has(end)));
    return { paths: open.map(({ path }) => path), moved: moved.flat() };
  }

  async run(): Promise<void> {
    const { plan } = this;
    const steps = plan.open;
    const { unlocked } = this.deps;
    const isInside = ({ path }: Step): boolean => !!plan.carrierOf(path);
    const inside = steps.filter(isInside);
    await this.#unlock(steps);
    await plan.each(
      steps.filter((step) => !isFolder(step)),
      1,
      (step) => this.#moveBack(step),
    );
    await this.#putBack(
      inside,
      unlocked.paths.filter((path) => plan.carrierOf(path)),
    );
    // Another attempt would not find them once their folder had moved.
    const unfinished = new Set(inside.map((step) => step.obstacle && plan.carrierOf(step.path)));
    await plan.each(steps.filter(isFolder), 1, (step) => this.#moveBack(step, unfinished));
    await this.#putBack(
      steps.filter((step) => !isInside(step)),
      unlocked.paths,
    );
    unlocked.forget();
  }

  async #putBack(steps: Step[], unlocked: WorkspacePath[]): Promise<void> {
    const { plan } = this;
    await plan.each(steps.filter(isInTheWay), 1, (step) => this.#remove(step));
    await plan.each(steps.filter(isFolder), 1, (step) => this.#restore(step));
    await plan.each(
      steps.filter((step) => !isFolder(step)),
      16,
      (step) => this.#restore(step),
    );
    await this.#setModes(steps, unlocked);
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

  async #moveBack({ path, source }: Step, unfinished?: Set<Step | undefined>): Promise<void> {
    if (!source) return;
    // Until the move is done, the file under its new name may be the only one there is.
    block(source, 'failed', `It could not be moved back to ${path}`);
    this.#stuck.push(source.path);
    if (unfinished?.has(source)) throw new HoldallError('conflict', 'Not all in it was put back');
    await this.#assertNoLinks(folderOf(path));
    await this.deps.workspace.move(source.path, path, UNDO, { restoring: true });
    source.obstacle = undefined;
    this.#stuck.pop();
    this.#gone.add(source.path);
    if (source.isCarried) this.deps.trash.follow(this.#trashed, source.path, path);
  }

  /** A folder goes to the trash in one piece. */
  async #remove({ path, now }: Step): Promise<void> {
    if ([...ancestorsOf(path), path].some((place) => this.#gone.has(place))) return;
    if (this.#stuck.some((stuck) => isWithin(stuck, path)))
      throw new HoldallError('conflict', 'It holds files that are to stay');
    await this.#assertNoLinks(folderOf(path));
    const version = now?.kind === 'file' ? now.version : undefined;
    this.#trashed.push(await this.deps.trash.put(path, UNDO, 'undone', version));
    this.#gone.add(path);
  }

  async #restore({ path, target, now, content }: Step): Promise<void> {
    const { workspace, trash, reader } = this.deps;
    if (!target || (target.kind === 'file' && !content)) return;
    await this.#assertNoLinks(path);
    if (content) {
      await workspace.write(path, reader.read(content), UNDO, {
        version: now?.kind === 'file' ? now.version : null,
        mode: content.state.mode,
        restoring: true,
        onReplace: async (folder) => this.#trashed.push(await trash.keep(folder, path, 'undone')),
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
  async #setModes(steps: Step[], opened: WorkspacePath[]): Promise<void> {
    const { root } = this.deps.workspace;
    const { unlocked } = this.deps;
    const setMode = async (path: WorkspacePath, mode: number): Promise<void> => {
      await root.atName(path, (folder, name) => folder.chmod(name, mode));
      // A note that outlasted its step would have the folder closed again later.
      unlocked.forget(path);
    };
    const byPath = new Map(steps.map((step) => [step.path, step]));
    const paths = [...new Set([...byPath.keys(), ...opened])].sort().reverse();
    for (const path of paths) {
      const step = byPath.get(path);
      const target = step?.obstacle ? undefined : step?.target;
      const moved = step?.source?.isCarried ? step.source : undefined;
      // It has its mode, and a `chmod` could have it watched and scanned anew.
      if (moved && isSame(moved.now, target) && !opened.includes(moved.path)) continue;
      if (step && target && target.kind !== 'link') {
        await this.plan.each([step], 1, () => setMode(path, target.mode));
      }
      await unlocked.lock(path);
    }
  }

  /** Undo works on the very names that it recorded, never on what a link there leads to. */
  async #assertNoLinks(path: WorkspacePath): Promise<void> {
    if (path === ROOT || (await this.deps.workspace.root.resolve(path)) === path) return;
    throw new HoldallError('conflict', 'A link has taken its place, or that of its folder');
  }
}

function isFolder({ target }: Step): boolean {
  return target?.kind === 'folder';
}

/** A file that a file is to replace is swapped in one step, and a folder can stay a folder. */
function isInTheWay({ target, now }: Step): boolean {
  return now !== undefined && (now.kind === 'link' || now.kind !== target?.kind);
}
