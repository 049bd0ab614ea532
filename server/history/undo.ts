import type { SkippedChange, UndoRequest } from '#protocol/files';
import { explain } from '../storage/disk';
import { USER } from '../workspace/authors';
import { mapConcurrently } from '../storage/concurrency';
import { ifNoFolder } from '../workspace/disk/confinement';
import type { Folder } from '../workspace/disk/folder';
import { ancestorsOf, childOf, type WorkspacePath } from '../workspace/path';
import { toDisk } from '../workspace/disk/raw-names';
import type { Trash } from './trash';
import type { Workspace } from '../workspace/workspace';
import { hashOf, type Copies } from './copies';
import { isSame, isUntouched, stateOf, type FileState } from './file-state';
import type { RecordedChange, Undone } from './turn-log';

export interface UndoDeps {
  workspace: Workspace;
  trash: Trash;
  copies: Copies;
  maxFileBytes: number;
}

/** A change that nobody has built on since, with what is on disk now. */
interface Step extends RecordedChange {
  now?: FileState;
}

const MESSAGES = {
  'edited-since': 'It has changed since the turn',
  uncertain: 'Someone else may have made this change',
  'too-large': 'It was too large to keep a copy of',
  'no-copy': 'No copy of its earlier content was kept',
  failed: 'It could not be put back',
};
const MAY_BE_DERIVED = 'This may be all that is left of a file that cannot be put back';

/** One attempt to undo a turn. Each change ends up in `undone` or in `skipped`. */
export class Undo {
  readonly undone = new Map<WorkspacePath, Undone>();
  readonly skipped = new Map<WorkspacePath, SkippedChange>();

  constructor(private readonly deps: UndoDeps) {}

  /** `changes` come shallowest first. */
  async run(changes: RecordedChange[], { confirmed = [] }: UndoRequest): Promise<void> {
    const agreed = new Set(confirmed === 'all' ? changes.map(({ path }) => path) : confirmed);
    const steps: Step[] = changes.map((change) => ({ ...change }));
    await this.#each(steps, 16, (step) => this.#inspect(step, agreed.has(step.path)));
    await this.#moveBack(steps);
    this.#spareDerived(steps.filter(({ path }) => !agreed.has(path)));
    await this.#remove(this.#pending(steps).filter(isInTheWay));
    const folders = steps.filter(({ before }) => before?.kind === 'folder');
    await this.#each(folders, 1, (step) => this.#restore(step));
    await this.#each(steps, 16, (step) => this.#restore(step));
  }

  async #inspect(step: Step, isAgreed: boolean): Promise<void> {
    const { path, before, after } = step;
    step.now = await this.#stateNow(step);
    if (isSame(step.now, before)) this.undone.set(path, before ? 'restored' : 'moot');
    else if (!isSame(step.now, after)) this.#skip(path, 'edited-since');
    else if (step.uncertain && !isAgreed) this.#skip(path, 'uncertain');
  }

  async #stateNow({ path, before, after }: Step): Promise<FileState | undefined> {
    return this.deps.workspace.root
      .atName(path, async (folder, name) => {
        const now = await stateOf(folder, name);
        if (now?.kind !== 'file') return now;
        if (isUntouched(now, after)) return after;
        const mayMatch = [before, after].some(
          (s) => s?.kind === 'file' && s.hash && s.size === now.size,
        );
        if (!mayMatch) return now;
        const file = await folder.openFile(name);
        return { ...now, hash: await hashOf(file, now.size).finally(() => file.close()) };
      })
      .catch(ifNoFolder);
  }

  /** A file without a copy can still come back if the turn only moved it. */
  async #moveBack(steps: Step[]): Promise<void> {
    const { workspace, copies, maxFileBytes } = this.deps;
    const arrivals = new Map<string, Step>();
    for (const step of this.#pending(steps)) {
      if (!step.before && step.now?.kind === 'file') arrivals.set(step.now.version, step);
    }
    await this.#each(steps, 1, async ({ path, before, now }) => {
      if (before?.kind !== 'file' || copies.has(before.hash)) return;
      const arrival = arrivals.get(before.version);
      if (arrival && !now) {
        // Until the move is done, the file under its new name is the only one there is.
        this.#skip(arrival.path, 'no-copy');
        await workspace.move(arrival.path, path, USER, { restoring: true });
        this.skipped.delete(arrival.path);
        this.undone.set(arrival.path, 'moot').set(path, 'restored');
      } else {
        const reason = before.size > maxFileBytes ? 'too-large' : 'no-copy';
        for (const left of arrival ? [path, arrival.path] : [path]) this.#skip(left, reason);
      }
    });
  }

  /** After `gzip big.csv`, with no copy of `big.csv`, the new file is the only form of the data. */
  #spareDerived(steps: Step[]): void {
    const reasons = new Set([...this.skipped.values()].map(({ reason }) => reason));
    if (!reasons.has('too-large') && !reasons.has('no-copy')) return;
    for (const { path, before, now } of this.#pending(steps)) {
      if (!before && now?.kind === 'file') this.#skip(path, 'uncertain', MAY_BE_DERIVED);
    }
  }

  /** A folder goes to the trash in one piece, and only if all that it holds is to go. */
  async #remove(steps: Step[]): Promise<void> {
    const going = new Set<WorkspacePath>();
    await this.#each(steps.toReversed(), 1, async ({ path, now }) => {
      const inside = now?.kind === 'folder' ? await this.#childrenOf(path) : [];
      const staying = inside.filter((child) => !going.has(child)).map((c) => this.skipped.get(c));
      if (staying.length === 0) going.add(path);
      else if (staying.every((child) => child?.reason === 'uncertain')) {
        this.#skip(path, 'uncertain', staying[0]?.message);
      } else this.#skip(path, 'edited-since', 'It holds files that are to stay');
    });
    const gone = new Set<WorkspacePath>();
    await this.#each(steps, 1, async ({ path, before, now }) => {
      const top = ancestorsOf(path).find((folder) => going.has(folder));
      if (top && !gone.has(top)) return this.#skip(path, 'failed', `${top} could not be removed`);
      const version = now?.kind === 'file' ? now.version : undefined;
      if (!top) await this.deps.trash.put(path, USER, 'undone', version);
      gone.add(path);
      if (!before) this.undone.set(path, 'removed');
    });
  }

  async #restore(step: Step): Promise<void> {
    const { workspace, trash, copies } = this.deps;
    const { root } = workspace;
    const { path, before, now } = step;
    if ((await root.resolve(path)) !== path) return this.#skip(path, 'edited-since');
    if (before?.kind === 'file') {
      await workspace.write(path, copies.read(before.hash ?? ''), USER, {
        version: now?.kind === 'file' ? now.version : null,
        mode: before.mode,
        restoring: true,
        onReplace: (folder) => trash.keep(folder, path, 'undone'),
      });
    } else if (before?.kind === 'folder') {
      await workspace.makeFolder(path, USER, { restoring: true });
      // It stays open to its owner, since its files are still to come.
      await root.inFolder(path, (folder) => folder.setMode(before.mode | 0o700));
    } else if (before) {
      const link = async (folder: Folder, name: string): Promise<void> => {
        await root.disk.symlink(toDisk(before.target), folder.at(name));
        await folder.sync();
      };
      await workspace.change(USER, [path], () => root.atName(path, link, { create: true }));
    }
    this.undone.set(path, 'restored');
  }

  async #childrenOf(path: WorkspacePath): Promise<WorkspacePath[]> {
    const children = await this.deps.workspace.root.inFolder(path, (folder) => folder.children());
    return children.map(({ name }) => childOf(path, name));
  }

  /** Works on the steps that are still open. One that fails is listed, and the rest go on. */
  async #each(steps: Step[], width: number, work: (step: Step) => Promise<void>): Promise<void> {
    await mapConcurrently(this.#pending(steps), width, (step) =>
      work(step).catch((error: unknown) => this.#skip(step.path, 'failed', explain(error).message)),
    );
  }

  #pending(steps: Step[]): Step[] {
    return steps.filter(({ path }) => !this.undone.has(path) && !this.skipped.has(path));
  }

  #skip(path: WorkspacePath, reason: SkippedChange['reason'], message = MESSAGES[reason]): void {
    this.skipped.set(path, { path, reason, message });
  }
}

/** A file that a file is to replace is swapped in one step. Anything else has to go first. */
function isInTheWay({ before, now }: Step): boolean {
  return now !== undefined && !(now.kind === 'file' && before?.kind === 'file');
}
