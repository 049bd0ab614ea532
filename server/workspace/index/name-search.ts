import type { SearchResult } from '#protocol/files';
import { nameKey } from '#protocol/names';
import { mapConcurrently } from '../../storage/concurrency';
import { ifUnreadable } from '../disk/confinement';
import type { Child } from '../disk/folder';
import { childOf, folderOf, ROOT, type WorkspacePath } from '../path';
import type { WorkspaceReader } from '../reader';
import type { Watcher } from '../watch/watcher';

interface Named extends Child {
  key: string;
}

interface Match {
  path: WorkspacePath;
  /** Lower is better. */
  score: number;
}

/** Finds files and folders by name, from listings that it keeps until the watcher says otherwise. */
export class NameSearch {
  readonly #listings = new Map<WorkspacePath, Promise<Named[]>>();

  constructor(
    private readonly workspace: WorkspaceReader,
    private readonly watcher?: Watcher,
  ) {
    watcher?.changed.on(({ paths, folders }) => {
      if (paths.includes(ROOT)) this.#listings.clear();
      for (const path of [...paths, ...paths.map(folderOf), ...folders])
        this.#listings.delete(path);
    });
  }

  /** Case and accents are ignored. Each word must be in the path, and the last in the name. */
  async search(query: string, limit: number): Promise<SearchResult> {
    if (!(await this.watcher?.settle())) this.#listings.clear();
    const words = searchKey(query).split(/[ /]+/).filter(Boolean);
    const matches = await this.#best(words, limit + 1);
    const entries = await mapConcurrently(matches.slice(0, limit), 16, ({ path }) =>
      this.workspace.describe(path).catch(() => undefined),
    );
    return {
      entries: entries.filter((entry) => entry !== undefined),
      truncated: matches.length > limit,
    };
  }

  async #best(words: string[], count: number): Promise<Match[]> {
    const phrase = words.join(' ');
    const last = words.at(-1) ?? '';
    const matches: Match[] = [];
    let worst = Infinity;
    const trim = (): void => {
      matches.sort((a, b) => a.score - b.score || (a.path < b.path ? -1 : 1)).splice(count);
      if (matches.length === count) worst = matches.at(-1)?.score ?? worst;
    };

    let level = [ROOT];
    for (let depth = 0; level.length > 0; depth++) {
      const below: WorkspacePath[] = [];
      await mapConcurrently(level, 8, async (folder) => {
        const folderKey = searchKey(folder);
        const wanted = [last, ...words.filter((word) => !folderKey.includes(word))];
        for (const { name, key, isFolder } of await this.#listing(folder)) {
          if (isFolder) below.push(childOf(folder, name));
          if (!wanted.every((word) => key.includes(word))) continue;
          const closeness = key === phrase ? 0 : key.startsWith(phrase) ? 1 : 2;
          const score = closeness * 1e6 + depth * 1e3 + name.length;
          if (score >= worst) continue;
          if (matches.push({ path: childOf(folder, name), score }) > 4 * count) trim();
        }
      });
      level = below;
    }
    trim();
    return matches;
  }

  #listing(path: WorkspacePath): Promise<Named[]> {
    const listing = this.#listings.get(path) ?? this.#read(path);
    this.#listings.set(path, listing);
    return listing;
  }

  async #read(path: WorkspacePath): Promise<Named[]> {
    try {
      const children = await this.workspace.root
        .inFolder(path, (folder) => folder.children())
        .catch(ifUnreadable);
      return (children ?? []).map(({ name, isFolder }) => ({
        name,
        isFolder,
        key: searchKey(name),
      }));
    } catch (error) {
      this.#listings.delete(path);
      throw error;
    }
  }
}

function searchKey(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return nameKey(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
}
