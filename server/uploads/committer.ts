import type { Clock } from '#protocol/clock';
import { hasCode, HoldallError } from '#protocol/errors';
import { groupBy } from '#protocol/group-by';
import type { Landed } from '#protocol/messages';
import { numberedName } from '#protocol/names';
import { afterMove, nameOf } from '#protocol/paths';
import { ignoring } from '../storage/disk';
import { mapConcurrently } from '../storage/concurrency';
import { FolderMoved } from '../workspace/disk/confinement';
import type { HashIndex } from '../workspace/index/hash-index';
import { childOf, folderOf, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import { anchorOf, folderFields, UPLOAD } from './destination';
import type { Intent, UploadRecords } from './records';
import { stagingDamaged } from './staged-file';
import type { Staging } from './staging';
import { mayHaveDuplicate, type Duplicate, type Duplicates } from './duplicates';

export interface CommitterDeps {
  workspace: Workspace;
  index: HashIndex;
  records: UploadRecords;
  staging: Staging;
  duplicates: Duplicates;
  clock: Clock;
  blockBytes: number;
}

interface Commit {
  id: string;
  wish: Intent;
  resolve(landed: Landed): void;
  reject(error: unknown): void;
}

const FOLDERS_AT_ONCE = 16;
/** Past one block, a lane takes files up to 2⁴ times as large as the lane before it does. */
const DOUBLINGS_PER_LANE = 4;

/**
 * Gives whole, synced files their names, once each (U4): note the intended path, link without
 * replacing, sync the folder, record. Files that are ready together share the syncs.
 */
export class Committer {
  /**
   * What waits in each busy lane. A commit may have to hash a duplicate or copy to another mount, so only
   * files of a like size wait for each other (U8).
   */
  readonly #lanes = new Map<number, Commit[]>();
  /**
   * Of each intent that this process has noted, the version that was placed, if any. The disk may not
   * tell: a copy to another mount leaves no second link, and a like upload may have taken the name since.
   */
  readonly #placed = new Map<string, string | false>();

  constructor(private readonly deps: CommitterDeps) {}

  commit(id: string, wish: Intent): Promise<Landed> {
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        this.deps.index.markStale(wish.content.size);
        reject(error);
      };
      this.#enqueue({ id, wish, resolve, reject: fail });
    });
  }

  /** Finishes or undoes a commit that a crash or a failure has left half done. */
  async settle(id: string): Promise<void> {
    const { workspace, index, records, staging } = this.deps;
    const noted = records.intentOf(id);
    if (!noted) return;
    const intent = await this.#afterFolderMove(noted);
    const found = await index.hash(intent.path);
    const isThere = found?.hash === intent.content.hash;
    // A second link shows that the file was placed, even if it has been edited or moved since.
    const isLinked = ((await staging.stat(id))?.nlink ?? 1) > 1;
    const placed = this.#placed.get(id);
    if (!isLinked && !(placed ?? isThere)) {
      records.dropIntent(id);
      return void this.#placed.delete(id);
    }
    // By its version, a file that has left its path is still followed, and taken back (C2, U10).
    const version = isThere ? found.version : placed || (intent.content.version ?? '');
    this.#placed.set(id, version);
    const now = isThere ? intent : await workspace.follow(intent.path, version);
    const folder = await workspace.root.resolve(folderOf((now ?? intent).path));
    await workspace.root.inFolder(folder, (above) => above.sync()).catch(ignoring('ENOENT'));
    const file = index.note(intent.path, { ...intent.content, version });
    records.land(id, landedAs(file, intent), intent);
    this.#placed.delete(id);
    await staging.remove(id);
  }

  async #afterFolderMove(intent: Intent): Promise<Intent> {
    const was = anchorOf(intent);
    const now = was && (await this.deps.workspace.follow(was.path, was.version));
    if (!now) return intent;
    const path = afterMove(intent.path, was.path, now.path) as WorkspacePath;
    return { ...intent, path, droppedFolder: now.path };
  }

  #enqueue(commit: Commit): void {
    const blocks = Math.max(1, commit.wish.content.size / this.deps.blockBytes);
    const lane = Math.ceil(Math.log2(blocks) / DOUBLINGS_PER_LANE);
    if (!this.#lanes.get(lane)?.push(commit)) void this.#drain(lane, [commit]);
  }

  async #drain(lane: number, waiting: Commit[]): Promise<void> {
    this.#lanes.set(lane, waiting);
    while (waiting.length > 0) {
      const batch = this.#nextBatch(waiting);
      await this.#commitAll(batch).catch((error: unknown) => batch.forEach((c) => c.reject(error)));
    }
    this.#lanes.delete(lane);
  }

  /** Of files with the same content one goes first, for the others to find as their duplicate. */
  #nextBatch(waiting: Commit[]): Commit[] {
    const contents = new Set<string>();
    const batch: Commit[] = [];
    for (const commit of waiting.splice(0)) {
      const isLoose = mayHaveDuplicate(commit.wish);
      const { hash } = commit.wish.content;
      (isLoose && contents.has(hash) ? waiting : batch).push(commit);
      if (isLoose) contents.add(hash);
    }
    return batch;
  }

  async #commitAll(batch: Commit[]): Promise<void> {
    const { records, staging, index, clock } = this.deps;
    // Two dropped folders may both have last been seen at one path.
    const folders = groupBy(
      await this.#withoutDuplicates(batch),
      ({ wish }) => `${wish.homeVersion ?? ''}/${folderOf(wish.path)}`,
    );
    const named = await mapConcurrently([...folders.values()], FOLDERS_AT_ONCE, (commits) =>
      this.#chooseNames(commits).catch(failing(commits)),
    );
    await staging.syncNames();
    records.atomically(() => {
      for (const [{ id }, intent] of named.flat()) records.noteIntent(id, intent, clock.now());
    });
    for (const [{ id }] of named.flat()) this.#placed.set(id, false);
    const placed = await mapConcurrently(named, FOLDERS_AT_ONCE, (plans) =>
      this.#place(plans).catch(failing(plans.map(([commit]) => commit))),
    );
    this.deps.workspace.catalogue.rush.prolong();
    const results = records.atomically(() =>
      placed.flat().map(([commit, intent, version]) => {
        const landed = landedAs(index.note(intent.path, { ...intent.content, version }), intent);
        records.land(commit.id, landed, intent);
        return [commit, landed] as const;
      }),
    );
    for (const [commit, landed] of results) {
      this.#placed.delete(commit.id);
      commit.resolve(landed);
    }
  }

  /** Completes the uploads whose content is there already, and gives the others. */
  async #withoutDuplicates(batch: Commit[]): Promise<Commit[]> {
    const { records, index, duplicates } = this.deps;
    const loose = batch.filter(({ wish }) => mayHaveDuplicate(wish));
    for (const [temp, commits] of groupBy(loose, ({ wish }) => folderOf(wish.path))) {
      await index.lookFor(temp, new Set(commits.map(({ wish }) => wish.content.size)));
    }
    const others: Commit[] = [];
    for (const commit of batch) {
      try {
        const duplicate = mayHaveDuplicate(commit.wish)
          ? await duplicates.find(commit.id, commit.wish)
          : undefined;
        const landed = duplicate && landedAs(duplicate, commit.wish, { isNew: false });
        if (landed) records.land(commit.id, landed, commit.wish);
        if (landed) commit.resolve(landed);
        else others.push(commit);
      } catch (error) {
        commit.reject(error);
      }
    }
    return others;
  }

  /** Names are free when they are noted, so what is found under one after a crash is ours. */
  async #chooseNames(commits: Commit[]): Promise<[Commit, Intent][]> {
    const { root } = this.deps.workspace;
    const [first] = commits;
    if (!first) return [];
    const [path, within] = [folderOf(first.wish.path), anchorOf(first.wish)];
    const tried = new Set<string>();
    const chooseAll = (isTaken: (name: string) => unknown): [Commit, Intent][] =>
      commits.map((commit) => {
        for (let nth = 1; ; nth++) {
          const name = numberedName(nameOf(commit.wish.path), nth);
          if (tried.has(name)) continue;
          tried.add(name);
          if (!isTaken(name)) return [commit, { ...commit.wish, path: childOf(path, name) }];
        }
      });
    // A missing folder is made along with its files, so that it counts as the upload's doing.
    const chosen = await root
      .inFolder(await root.resolve(path), async (at) => chooseAll((name) => at.lstatNow(name)), {
        within,
      })
      .catch(ignoring('ENOENT'));
    return chosen ?? chooseAll(() => false);
  }

  async #place(plans: [Commit, Intent][]): Promise<[Commit, Intent, version: string][]> {
    const { workspace, staging } = this.deps;
    const [first] = plans;
    if (!first) return [];
    const files = plans.map(([{ id }, { path }]) => ({
      source: staging.pathOf(id),
      name: nameOf(path),
      onPlaced: (version: string) => this.#placed.set(id, version),
    }));
    const [, to] = first;
    const outcomes = await workspace.adopt(folderOf(to.path), files, UPLOAD, anchorOf(to));
    return plans.flatMap(([commit, intent], at) => {
      const outcome = outcomes[at] ?? stagingDamaged();
      if (!(outcome instanceof HoldallError)) return [[commit, intent, outcome.version]];
      if (outcome.code === 'name-taken') this.#enqueue(commit);
      else if (outcome instanceof FolderMoved) commit.reject(outcome);
      else commit.reject(hasCode(outcome, 'not-found') ? stagingDamaged() : outcome);
      return [];
    });
  }
}

function failing(commits: Commit[]): (error: unknown) => [] {
  return (error) => {
    for (const commit of commits) commit.reject(error);
    return [];
  };
}

export function landedAs(file: Duplicate, intent: Intent, { isNew } = { isNew: true }): Landed {
  const { fileId, path, size, hash, version, renamedFrom } = file;
  return { fileId, path, size, hash, version, isNew, renamedFrom, ...folderFields(intent) };
}
