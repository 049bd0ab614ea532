import { formatBytes } from '#protocol/format';
import type { SkippedChange, UndoPlan, UndoRequest } from '#protocol/history';
import { ancestorsOf } from '#protocol/paths';
import { mapConcurrently } from '../storage/concurrency';
import { explain } from '../storage/disk';
import { spaceAt } from '../storage/free-space';
import { ifNoFolder } from '../workspace/disk/confinement';
import { childOf, ROOT, shallowestFirst, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { VersionReader } from './version-reader';
import { hashOf } from '../workspace/index/digest';
import {
  hasSameContent,
  isSame,
  isUntouched,
  stateOf,
  type FileState,
  type KnownFile,
} from '../workspace/catalogue/file-state';
import { MOST_LISTED, worthListing } from './report';
import type { StandingChange } from './undo-scope';

/** What undo is to do at one path. */
export interface Step {
  path: WorkspacePath;
  /** The changes that it takes back, oldest first. */
  changes: StandingChange[];
  target?: FileState;
  now?: FileState;
  /** Nothing needs doing: it is as it was, or is a folder that others now use. */
  isMoot?: boolean;
  /** The content to write, or else the step whose file or folder only has to be moved back. */
  content?: KnownFile;
  source?: Step;
  /** It is a folder that is to be moved back with all that it holds. */
  isCarried?: boolean;
  obstacle?: Omit<SkippedChange, 'path'>;
}

export interface Circumstances extends UndoRequest {
  /** Where turns that are not being undone have made changes since. */
  builtOn: Set<WorkspacePath>;
  /** An earlier attempt was cut short, and may have left a path half-way. */
  isResumed: boolean;
}

const MESSAGES = {
  edited: 'It has changed since the turn',
  later: 'A later turn changed it too',
  uncertain: 'Someone else may have made this change',
  noCopy: 'No copy of its earlier content was kept',
  derived: 'This may be all that is left of a file that cannot be put back',
  held: 'Another program has it open. Close that first',
  inUse: 'It holds files that are to stay',
  noFolder: 'Its folder is no longer a folder',
};

/** Works out all that an undo would do, and all that is in its way, before anything is changed. */
export class Plan {
  /** Shallowest first. */
  readonly steps: Step[];
  readonly #byPath = new Map<WorkspacePath, Step>();
  /** By the name that the turn knew. */
  readonly #byName: Map<WorkspacePath | undefined, Step>;
  readonly #agreed: (step: Step) => boolean;

  constructor(
    private readonly deps: { workspace: Workspace; reader: VersionReader },
    changes: StandingChange[],
    private readonly circumstances: Circumstances,
  ) {
    for (const change of changes.toSorted((a, b) => a.placedAt - b.placedAt || a.step - b.step)) {
      const { place: path, before: target } = change;
      if (!this.#byPath.get(path)?.changes.push(change)) {
        this.#byPath.set(path, { path, target, changes: [change] });
      }
    }
    this.steps = [...this.#byPath.values()].sort(shallowestFirst);
    this.#byName = new Map(this.steps.map((step) => [step.changes[0]?.path, step]));
    const { confirmed, overwrite } = circumstances;
    const paths = new Set(Array.isArray(confirmed) ? confirmed : []);
    this.#agreed = ({ path }) => !!overwrite || confirmed === 'all' || paths.has(path);
  }

  get open(): Step[] {
    return this.steps.filter(({ isMoot, obstacle }) => !isMoot && !obstacle);
  }

  get obstacles(): SkippedChange[] {
    return this.steps.flatMap(({ path, obstacle }) => (obstacle ? { path, ...obstacle } : []));
  }

  /** With `verify` it reads every copy through, so that a damaged one is found in time. */
  async make({ verify = false } = {}): Promise<this> {
    await this.each(this.steps, 16, (step) => this.#inspect(step));
    const held = await this.deps.workspace.root.heldOpen();
    // Its writes would go on into the file that was taken away, and be lost.
    for (const step of this.steps) {
      if (!step.isMoot && held.has(step.path)) block(step, 'in-use', MESSAGES.held);
    }
    for (const step of this.open) this.#findFolder(step);
    await this.#findContents(verify);
    await this.#checkRoom();
    this.#spareDerived();
    await this.each(this.steps.toReversed(), 1, (step) => this.#checkEmptied(step));
    await this.each(this.steps, 1, (step) => this.#checkFolders(step));
    return this;
  }

  /** A moved folder cannot go back whole, so that its files must be planned one by one. */
  get needsDetail(): boolean {
    const ends = new Set(
      this.steps.flatMap((step) => (step.changes[0]?.isWhole ? [step, this.#arrivalOf(step)] : [])),
    );
    return [...ends].some((step) => step?.obstacle && step.obstacle.reason !== 'uncertain');
  }

  /** The folder that goes back whole with this path in it. */
  carrierOf(path: WorkspacePath): Step | undefined {
    return ancestorsOf(path)
      .map((above) => this.#byPath.get(above))
      .find((step) => step?.isCarried);
  }

  describe(): UndoPlan {
    const sides = this.open.map((step) => ({ ...step, before: step.now, after: step.target }));
    const movedBack = new Set(sides.map(({ source }) => source?.path));
    const listed = worthListing(sides).filter(({ path }) => !movedBack.has(path));
    const steps = listed
      .slice(0, MOST_LISTED)
      .map(({ path, target, source, changes: [first] }) => ({
        path,
        ...(source && { movedFrom: source.path }),
        action: target ? ('restore' as const) : ('remove' as const),
        ...(first && first.path !== path && { formerPath: first.path }),
      }));
    return { steps, total: listed.length, obstacles: this.obstacles };
  }

  /** Works on the steps that are still open. One that fails gets an obstacle, and the rest go on. */
  async each(steps: Step[], width: number, work: (step: Step) => Promise<void>): Promise<void> {
    await mapConcurrently(steps, width, async (step) => {
      if (step.isMoot || step.obstacle) return;
      await work(step).catch((error: unknown) => block(step, 'failed', explain(error).message));
    });
  }

  async #inspect(step: Step): Promise<void> {
    const { builtOn, isResumed, overwrite } = this.circumstances;
    const { path, changes, target } = step;
    await this.#look(step);
    const { now } = step;
    const last = changes.at(-1)?.after;
    const isHalfWay = isResumed && (!now || (now.kind === 'folder' && target?.kind === 'folder'));
    const isAsLeft = isSame(now, last) || (isHalfWay && !builtOn.has(path));
    const hasGap = changes.some((c, n) => n > 0 && !isSame(changes[n - 1]?.after, c.before));
    if (isSame(now, target) && (isAsLeft || overwrite || !builtOn.has(path))) step.isMoot = true;
    else if ((!isAsLeft || hasGap) && !overwrite && !(isResumed && hasContentOf(now, target))) {
      block(step, 'edited-since', builtOn.has(path) ? MESSAGES.later : MESSAGES.edited);
    } else if (changes.some(({ uncertain }) => uncertain) && !this.#agreed(step)) {
      const contested = changes.some((change) => change.contested) || undefined;
      step.obstacle = { reason: 'uncertain', message: MESSAGES.uncertain, contested };
    }
  }

  async #look(step: Step): Promise<void> {
    const last = step.changes.at(-1)?.after;
    const expected = [last, step.target];
    await this.deps.workspace.root
      .atName(step.path, async (folder, name) => {
        const stats = await folder.lstat(name);
        const now = (step.now = await stateOf(folder, name, stats));
        if (now?.kind !== 'file') return;
        if (last?.kind === 'file' && isUntouched(now, last)) return void (now.hash = last.hash);
        if (!expected.some((e) => e?.kind === 'file' && e.hash && e.size === now.size)) return;
        const file = await folder.openFile(name);
        now.hash = await hashOf(file, now.size).finally(() => file.close());
      })
      .catch(ifNoFolder);
  }

  #arrivalOf({ changes: [first] }: Step): Step | undefined {
    return this.#byName.get(first?.movedTo);
  }

  #findFolder(step: Step): void {
    if (!step.changes[0]?.isWhole) return;
    const source = this.#arrivalOf(step);
    const isThere = source && !source.target && source.now?.version === step.target?.version;
    if (source?.obstacle) step.obstacle = source.obstacle;
    else if (isThere && this.#isFree(step)) [step.source, source.isCarried] = [source, true];
    else block(step, 'edited-since', MESSAGES.edited);
  }

  /** A file that was only moved is moved back, which needs neither a copy nor room. */
  async #findContents(verify: boolean): Promise<void> {
    const { reader } = this.deps;
    const leaving = new Map<string, Step>();
    for (const step of this.open) {
      if (!step.target && step.now?.kind === 'file') leaving.set(step.now.version, step);
    }
    await this.each(this.steps, 4, async (step) => {
      const { path, target, now, changes } = step;
      if (target?.kind !== 'file') return;
      const content = { path: changes[0]?.path ?? path, state: target };
      const isKept = await reader.has(content);
      // A file with other names is written anew, as its permissions are not its own.
      const isShared = now?.kind === 'file' && now.isShared;
      if (hasContentOf(now, target) && !(isShared && isKept)) return;
      const source = leaving.get(target.version);
      const isIntact = isKept ? isSame(source?.now, target) : hasContentOf(source?.now, target);
      if (this.#isFree(step) && isIntact && leaving.delete(target.version))
        return void (step.source = source);
      if (!isKept) return block(step, 'no-copy', MESSAGES.noCopy);
      if (verify) await reader.verify(content);
      step.content = content;
    });
  }

  async #checkRoom(): Promise<void> {
    const sizeOf = ({ content }: Step): number => content?.state.size ?? 0;
    const writes = this.open.filter(sizeOf).sort((a, b) => sizeOf(a) - sizeOf(b));
    if (writes.length === 0) return;
    const { root } = this.deps.workspace;
    let { free } = await root.inFolder(ROOT, (top) => spaceAt(root.disk, top.self));
    for (const step of writes) {
      if ((free -= sizeOf(step)) >= 0) continue;
      const need = `It needs ${formatBytes(sizeOf(step))} of the server's disk`;
      block(step, 'failed', `${need}. Make room, as by emptying the trash`);
    }
  }

  /** After `gzip big.csv`, with no copy of `big.csv`, the new file is the only form of the data. */
  #spareDerived(): void {
    if (!this.steps.some(({ obstacle }) => obstacle?.reason === 'no-copy')) return;
    const movedBack = new Set(this.open.map(({ source }) => source));
    for (const step of this.open) {
      const isNewFile = !step.target && step.now?.kind === 'file' && !movedBack.has(step);
      if (isNewFile && !this.#agreed(step)) block(step, 'uncertain', MESSAGES.derived);
    }
  }

  /** A folder goes only if all that it holds is to go. */
  async #checkEmptied(step: Step): Promise<void> {
    const { path, now, target } = step;
    if (now?.kind !== 'folder' || target?.kind === 'folder' || step.isCarried) return;
    const children = await this.deps.workspace.root.inFolder(path, (folder) => folder.children());
    const staying = children
      .map(({ name }) => this.#byPath.get(childOf(path, name)))
      .filter((child) => !child || outcomeOf(child));
    if (staying.length === 0) return;
    const cause = staying.find((child) => child?.obstacle)?.obstacle;
    if (cause && staying.every((child) => child?.obstacle?.reason === 'uncertain')) {
      step.obstacle = cause;
    } else if (cause || !this.circumstances.overwrite) block(step, 'edited-since', MESSAGES.inUse);
    else if (!target) step.isMoot = true;
  }

  async #checkFolders(step: Step): Promise<void> {
    if (!step.target) return;
    const top = this.carrierOf(step.path)?.path ?? ROOT;
    for (const path of ancestorsOf(step.path).filter(({ length }) => length > top.length)) {
      if (!this.#byPath.has(path)) this.#byPath.set(path, await this.#bystander(path));
      const above = this.#byPath.get(path);
      const outcome = above && outcomeOf(above);
      if (outcome && outcome.kind !== 'folder')
        return block(step, 'edited-since', MESSAGES.noFolder);
      if (!outcome && above?.now?.kind === 'folder') above.isMoot = true;
    }
  }

  async #bystander(path: WorkspacePath): Promise<Step> {
    const step: Step = { path, changes: [], isMoot: true };
    await this.#look(step);
    return step;
  }

  #isFree({ path, now }: Step): boolean {
    const kindAt = (above: WorkspacePath): string => this.#byPath.get(above)?.now?.kind ?? 'folder';
    return !now && ancestorsOf(path).every((above) => kindAt(above) === 'folder');
  }
}

/** What will be at the step's path in the end. */
function outcomeOf({ isMoot, obstacle, now, target }: Step): FileState | undefined {
  return isMoot || obstacle ? now : target;
}

function hasContentOf(a?: FileState, b?: FileState): boolean {
  return a?.kind === 'file' && b?.kind === 'file' && hasSameContent(a, b);
}

export function block(step: Step, reason: SkippedChange['reason'], message: string): void {
  step.obstacle = { reason, message };
}
