import { readdirSync } from 'node:fs';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { nameOf } from '#protocol/paths';
import type { CoreDeps } from '../../storage/core-deps';
import { ignoring } from '../../storage/disk';
import { layoutOf } from '../../storage/layout';
import { orElse } from '../../storage/processes';
import type { Setting, Settings } from '../../storage/settings';
import { EntryTable } from '../catalogue/entry-table';
import { versionOf } from '../entries';
import { ROOT } from '../path';
import { Folder } from './folder';

/** Nothing is stored for `.agents/vfs`. */
export interface Chosen {
  location: string;
  version: string;
  isIndexed?: boolean;
}

export function chosenFolder(settings: Settings): Setting<Chosen | null> {
  return settings.define<Chosen | null>('workspace-folder', null);
}

/**
 * Opens the workspace's own folder. One that the owner chose is never made, and holds no mark of
 * ours. It is known by its inode or, as that can change with a mount, by the names that it held.
 */
export class RootFolder {
  /** It has gone or come back, or another folder has taken its place. */
  readonly changed = new Emitter();
  /** Why it could not be opened the last time. */
  problem?: string;
  readonly #stored: Setting<Chosen | null>;
  #chosen: Chosen | null;

  constructor(private readonly core: CoreDeps) {
    this.#stored = chosenFolder(core.settings);
    this.#chosen = this.#stored.get();
  }

  get isBeingIndexed(): boolean {
    return !!this.#chosen && !this.#chosen.isIndexed;
  }

  markIndexed(): void {
    this.#store(this.#chosen && { ...this.#chosen, isIndexed: true });
  }

  /** The caller closes it. */
  async open(): Promise<Folder> {
    const { disk, layout } = this.core;
    if (!layout.isWorkspaceChosen && !this.#chosen) return Folder.make(disk, layout.workspace);
    const folder = await (layout.isWorkspaceChosen
      ? Folder.open(disk, layout.workspace).catch(ignoring('ENOENT', 'ENOTDIR'))
      : Folder.make(disk, layout.workspace));
    try {
      const problem = folder ? await this.#objectionTo(folder) : missing(layout.workspace);
      const isNews = problem !== this.problem;
      this.problem = problem;
      if (isNews) this.changed.emit();
      if (!folder || problem) throw new HoldallError('io-failed', problem ?? '');
      return folder;
    } catch (error) {
      await folder?.close();
      throw error;
    }
  }

  async assertThere(): Promise<void> {
    if (this.core.layout.isWorkspaceChosen || this.#chosen) await (await this.open()).close();
  }

  async #objectionTo(folder: Folder): Promise<string | undefined> {
    const { workspace: location, dir, isWorkspaceChosen } = this.core.layout;
    const version = versionOf(await folder.stat());
    const last = this.#chosen?.location ?? layoutOf(dir).workspace;
    if (last === location && version === this.#chosen?.version) return undefined;
    const names = new EntryTable(this.core.database).childrenOf(ROOT).map((e) => nameOf(e.path));
    if (last !== location) names.push(...orElse(() => readdirSync(last), []));
    if (names.length > 0 && !names.some((name) => folder.lstatNow(name))) {
      const lack = `${location} holds none of the workspace's files, such as "${names[0]}"`;
      return last === location
        ? `${lack}. If its disk is not connected, connect it`
        : `${lack}. They were in ${last}: start with that as --workspace, move them over, or choose another --dir`;
    }
    const before = last === location ? this.#chosen : null;
    this.#store(isWorkspaceChosen ? { ...before, location, version } : null);
    if (before) this.changed.emit();
  }

  #store(chosen: Chosen | null): void {
    this.#stored.set(chosen);
    this.#chosen = chosen;
  }
}

export function missing(location: string): string {
  return `The workspace ${location} is missing, or is not a folder. If its disk is not connected, connect it`;
}
