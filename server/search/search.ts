import { existsSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoldallError } from '#protocol/errors';
import type { Project } from '#protocol/projects';
import { conversationHitOf, fileHitOf } from '#protocol/search/hits';
import { parseQuery, type Query } from '#protocol/search/query';
import { LONGEST_QUERY, MOST_HITS, type SearchResults } from '#protocol/search/results';
import type { Documents } from '../documents/documents';
import type { HistoryStore } from '../history/store';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import { isDamage } from '../storage/disk';
import type { Workspace } from '../workspace/workspace';
import { ChatCorpus, type Chats } from './chat-corpus';
import { FileCorpus, isSkipped } from './file-corpus';
import { Indexer, type Corpus } from './indexer';
import type { IndexMatch } from './ranking';
import { TextIndex } from './text-index';

export interface SearchDeps {
  workspace: Workspace;
  history: Pick<HistoryStore, 'blobs' | 'removedForGood' | 'evicted'>;
  documents: Documents;
  chats: Chats;
  /** Indexing holds back while this is true, and while a chat is being written. */
  isBusy: () => boolean;
}

const KINDS = ['files', 'chats'] as const;
type Kind = (typeof KINDS)[number];

/** Raise it when the tables or the rules for reading change, and the index is built anew. */
const FORMAT = 3;
/** How long a search waits for the latest changes to be indexed. */
const CATCH_UP_MS = 150;
/** How long the agent waits for them to be listed, before it reads every file itself. */
const LISTING_MS = 5000;
/** So many more chats are looked up, to make up for those that the asking model may not see. */
const MOST_WITHHELD = 50;
/** A run that has added nothing to its chat for this long is only waiting. */
const CHAT_QUIET_MS = 300;
const MOST_PROBLEMS = 50;
/** Evictions come in runs, and one pass over the document cache serves a run. */
const EVICTIONS_MS = 500;

/** One search over the workspace and the conversations. Its folder can be deleted and made again. */
export class Search {
  readonly #folder: string;
  readonly #jobs: BackgroundJobs;
  #indexers: Record<Kind, Indexer>;
  #rebuilding?: Promise<void>;
  #chatGrewAt = 0;

  constructor(
    private readonly core: CoreDeps,
    private readonly deps: SearchDeps,
  ) {
    this.#folder = join(core.layout.state, 'search');
    // An index of another format would keep the words of what has been deleted since.
    const isCurrent = KINDS.some((kind) => existsSync(this.#pathOf(kind)));
    if (!isCurrent) rmSync(this.#folder, { recursive: true, force: true });
    this.#indexers = this.#open();
    const { feed, entries, rush } = deps.workspace.catalogue;
    feed.grew.on(() => void rush.over().then(() => this.#indexers.files.touch()));
    for (const mayHelp of [deps.documents.speech.installed, deps.workspace.rootFolder.changed]) {
      mayHelp.on(() => this.#indexers.files.retry(['']));
    }
    deps.documents.made.on((version) =>
      this.#indexers.files.retry(entries.withVersion(version).map(({ path }) => path)),
    );
    deps.chats.conversations.changed.on((id) => this.#indexers.chats.touch([id]));
    deps.chats.appended.on(() => (this.#chatGrewAt = Date.now()));
    const jobs = (this.#jobs = new BackgroundJobs(core.log));
    deps.documents.hashed.on((state) => {
      const files = entries.withVersion(state.version).map(({ path }) => ({ path, state }));
      void jobs.run('note a hash', async () => deps.workspace.catalogue.noteHashes(files));
    });
    // What was made from a content goes once neither the workspace nor the history has it.
    const isKept = (hash: string): boolean =>
      entries.withHash(hash).length > 0 || deps.history.blobs.has(hash);
    const dropText = (): Promise<void> => deps.documents.keepOnly(isKept);
    // It runs at each start too, as a crash may have come between.
    deps.history.evicted.on(jobs.after(EVICTIONS_MS, 'drop the text of what is gone', dropText));
    deps.history.removedForGood.on(() => {
      void jobs.run('wipe what was removed', async () => {
        await this.#rebuilding;
        // It may take long, and the next removal's text must not wait for it.
        void this.#indexers.files.wipe();
        await dropText();
      });
    });
  }

  /** Nothing until the files have been listed. */
  countUnreadFiles(): number | undefined {
    const { files } = this.#indexers;
    const { feed, hasScannedAll } = this.deps.workspace.catalogue;
    const { changes } = feed.read(files.index.recall('cursor'));
    return hasScannedAll && changes ? files.countPending() + changes.length : undefined;
  }

  find(text: string, project?: Project): Promise<SearchResults> {
    return this.#ask(text, (query, isBehind) => {
      const { files, chats } = this.#indexers;
      return {
        files: files.index
          .search(query, MOST_HITS, project?.folder)
          .map((match) => fileHitOf(match, query)),
        conversations: chats.index
          .search(query, MOST_HITS, this.#chatsIn(project?.id))
          .map((match) => conversationHitOf(match, query)),
        pending: files.countPending() + chats.countPending() || Number(isBehind),
        unread: files.index.problems(MOST_PROBLEMS, project?.folder),
      };
    });
  }

  /**
   * For the agent, which can miss nothing: the files in a folder that match, best first, and those
   * that the index cannot answer for. Nothing if it cannot answer for the folder at all.
   */
  async findInFiles(
    query: Query,
    folder: string,
    limit: number,
  ): Promise<{ matches: IndexMatch[]; unknown: string[] } | undefined> {
    const { catalogue } = this.deps.workspace;
    if (isSkipped(folder)) return undefined;
    let head = Infinity;
    const listed = catalogue.catchUp().then((isRecorded) => {
      if (isRecorded) head = catalogue.feed.head;
      return this.#indexers.files.list();
    });
    await Promise.race([listed, sleep(LISTING_MS, undefined, { ref: false })]);
    try {
      const { index } = this.#indexers.files;
      if (this.#rebuilding || (index.recall('cursor') ?? 0) < head) return undefined;
      const unknown = index.incompleteWithin(folder);
      return { matches: index.search(query, limit, folder), unknown };
    } catch (error) {
      if (!isDamage(error)) throw error;
      return void this.#replaceDamaged(error);
    }
  }

  /**
   * With whole passages, for the agent. The chat that asks is still changing, and is not counted.
   * Its model is shown no chat that is kept to another provider, or is outside its project (S5).
   */
  findInChats(
    text: string,
    limit: number,
    askedIn?: string,
    projectId?: string,
  ): Promise<{ matches: IndexMatch[]; pending: number; withheld: boolean }> {
    return this.#ask(text, (query) => {
      const { chats } = this.#indexers;
      const urlOf = (id: string): string | undefined =>
        this.deps.chats.conversations.find(id)?.modelUrl;
      const own = askedIn && urlOf(askedIn);
      const found = chats.index.search(query, limit + MOST_WITHHELD, this.#chatsIn(projectId));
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
    await Promise.all([this.#jobs.close(), this.#closeIndexers()]);
  }

  #chatsIn(projectId?: string): string[] | undefined {
    return projectId ? this.deps.chats.conversations.inProject(projectId) : undefined;
  }

  async #ask<T>(text: string, answer: (query: Query, isBehind: boolean) => T): Promise<T> {
    if (text.length > LONGEST_QUERY) {
      throw new HoldallError('bad-request', `A search can be at most ${LONGEST_QUERY} characters`);
    }
    const attempt = async (): Promise<T> => {
      let isBehind = true;
      const scanned = this.deps.workspace.catalogue.catchUp();
      const caughtUp = scanned.then(async () => {
        await Promise.all(Object.values(this.#indexers).map((indexer) => indexer.catchUp()));
        isBehind = false;
      });
      await Promise.race([caughtUp, sleep(CATCH_UP_MS, undefined, { ref: false })]);
      await this.#rebuilding;
      return answer(parseQuery(text), isBehind);
    };
    return attempt().catch((error: unknown) => {
      if (!isDamage(error)) throw error;
      return this.#replaceDamaged(error).then(attempt);
    });
  }

  #open(): Record<Kind, Indexer> {
    const { workspace, documents, chats } = this.deps;
    const isBusy = (): boolean =>
      this.deps.isBusy() || Date.now() - this.#chatGrewAt < CHAT_QUIET_MS;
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
