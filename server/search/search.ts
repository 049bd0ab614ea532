import { existsSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoldallError } from '#protocol/errors';
import { conversationHitOf, fileHitOf } from '#protocol/search/hits';
import { parseQuery, type Query } from '#protocol/search/query';
import { LONGEST_QUERY, MOST_HITS, type SearchResults } from '#protocol/search/results';
import type { Documents } from '../documents/documents';
import type { CoreDeps } from '../storage/core-deps';
import { isDamage } from '../storage/disk';
import type { Watcher } from '../workspace/watch/watcher';
import type { Workspace } from '../workspace/workspace';
import { ChatCorpus, type Chats } from './chat-corpus';
import { FileCorpus } from './file-corpus';
import { Indexer, type Corpus } from './indexer';
import { TextIndex, type IndexMatch } from './text-index';

export interface SearchDeps {
  workspace: Workspace;
  watcher?: Watcher;
  documents: Documents;
  chats: Chats;
  /** Indexing holds back while this is true. */
  isBusy: () => boolean;
}

const KINDS = ['files', 'chats'] as const;
type Kind = (typeof KINDS)[number];

/** Raise it when the tables or the rules for reading change, and the index is built anew. */
const FORMAT = 2;
/** How long a search waits for the latest changes to be indexed. */
const CATCH_UP_MS = 150;
/** So many more chats are looked up, to make up for those that the asking model may not see. */
const MOST_WITHHELD = 50;

/** One search over the workspace and the conversations. Its folder can be deleted and made again. */
export class Search {
  readonly #folder: string;
  #indexers: Record<Kind, Indexer>;
  #rebuilding?: Promise<void>;

  constructor(
    private readonly core: CoreDeps,
    private readonly deps: SearchDeps,
  ) {
    this.#folder = join(core.layout.state, 'search');
    // An index of another format would keep the words of what has been deleted since.
    const isCurrent = KINDS.some((kind) => existsSync(this.#pathOf(kind)));
    if (!isCurrent) rmSync(this.#folder, { recursive: true, force: true });
    this.#indexers = this.#open();
    deps.workspace.touched.on((paths) => this.#indexers.files.touch(paths));
    deps.watcher?.changed.on(({ paths }) => this.#indexers.files.touch(paths));
    deps.chats.conversations.changed.on((id) => this.#indexers.chats.touch([id]));
  }

  find(text: string): Promise<SearchResults> {
    return this.#ask(text, (query) => {
      const { files, chats } = this.#indexers;
      return {
        files: files.index.search(query, MOST_HITS).map((match) => fileHitOf(match, query)),
        conversations: chats.index
          .search(query, MOST_HITS)
          .map((match) => conversationHitOf(match, query)),
        pending: files.countPending() + chats.countPending(),
      };
    });
  }

  /**
   * With whole passages, for the agent. The chat that asks is still changing, and is not counted.
   * Its model is shown no chat that is kept to another provider.
   */
  findInChats(
    text: string,
    limit: number,
    askedIn?: string,
  ): Promise<{ matches: IndexMatch[]; pending: number; withheld: boolean }> {
    return this.#ask(text, (query) => {
      const { chats } = this.#indexers;
      const urlOf = (id: string): string | undefined =>
        this.deps.chats.conversations.find(id)?.modelUrl;
      const own = askedIn && urlOf(askedIn);
      const found = chats.index.search(query, limit + MOST_WITHHELD);
      const shown = found.filter(({ key }) => !askedIn || (urlOf(key) ?? own) === own);
      return {
        matches: shown.slice(0, limit),
        pending: chats.countPending(askedIn),
        withheld: shown.length < found.length,
      };
    });
  }

  /** Resolves once the old index is gone. The new one fills in the background. */
  rebuild(): Promise<void> {
    return (this.#rebuilding ??= this.#closeIndexers()
      .then(() => rm(this.#folder, { recursive: true, force: true }))
      .catch((err: unknown) => this.core.log.warn({ err }, 'Could not remove the search index'))
      .then(() => {
        this.#indexers = this.#open();
        this.#rebuilding = undefined;
      }));
  }

  async close(): Promise<void> {
    await this.#rebuilding;
    await this.#closeIndexers();
  }

  async #ask<T>(text: string, answer: (query: Query) => T): Promise<T> {
    if (text.length > LONGEST_QUERY) {
      throw new HoldallError('bad-request', `A search can be at most ${LONGEST_QUERY} characters`);
    }
    const attempt = async (): Promise<T> => {
      await Promise.race([this.#catchUp(), sleep(CATCH_UP_MS, undefined, { ref: false })]);
      await this.#rebuilding;
      return answer(parseQuery(text));
    };
    return attempt().catch((error: unknown) => {
      if (!isDamage(error)) throw error;
      return this.#replaceDamaged(error).then(attempt);
    });
  }

  async #catchUp(): Promise<void> {
    await this.deps.watcher?.settle();
    await Promise.all(Object.values(this.#indexers).map((indexer) => indexer.catchUp()));
  }

  #open(): Record<Kind, Indexer> {
    const { workspace, documents, chats, isBusy } = this.deps;
    const indexerOf = (kind: Kind, corpus: Corpus): Indexer => {
      const index = new TextIndex(this.#pathOf(kind));
      const indexer = new Indexer(index, corpus, isBusy, this.core.log);
      indexer.damaged.on((error) => void this.#replaceDamaged(error));
      return indexer;
    };
    return {
      files: indexerOf('files', new FileCorpus(workspace, documents)),
      chats: indexerOf('chats', new ChatCorpus(chats)),
    };
  }

  #pathOf(kind: Kind): string {
    return join(this.#folder, `${kind}-${FORMAT}.db`);
  }

  #replaceDamaged(err: unknown): Promise<void> {
    this.core.log.warn({ err }, 'The search index is damaged, and is being built anew');
    return this.rebuild();
  }

  async #closeIndexers(): Promise<void> {
    await Promise.all(Object.values(this.#indexers).map((indexer) => indexer.close()));
  }
}
