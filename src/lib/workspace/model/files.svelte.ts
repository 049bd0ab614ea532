import { untrack } from 'svelte';
import { createSubscriber } from 'svelte/reactivity';
import type { Attachment } from '#protocol/attachments';
import type { Unsubscribe } from '#protocol/emitter';
import { hasCode, messageOf } from '#protocol/errors';
import type { Found } from '#protocol/files';
import type { Notice } from '#protocol/notices';
import { isChatOperation, type FileOperation } from '#protocol/operations';
import { ancestorsOf, parentOf } from '#protocol/paths';
import type { Place } from '#protocol/place';
import { api } from '$lib/session/api';
import type { Projects } from '$lib/session/projects.svelte';
import type { Session } from '$lib/session/session.svelte';
import { readLastOnline } from '$lib/store/last-online';
import { listCachedFolders } from '$lib/store/workspace-folders';
import type { Applied } from '$lib/sync/view';
import { ignoreCacheFailure } from './cache-failure';
import { Copies } from './copies.svelte';
import { UnsavedEdits } from './edits.svelte';
import { findVersion, type Folders, type Item } from './item';
import { keepCopiesFresh } from './keeper.svelte';
import { Listings } from './listings.svelte';
import { Navigation } from './navigation.svelte';
import { FileOutbox } from './outbox.svelte';
import { serverPathOf, withPending } from './overlay';
import { searchKnown, withKnown, type Matches } from './search';
import { fetchEntry, searchNames, workspaceUrl } from './server';

interface Move {
  from: string;
  to: string;
}

/** The workspace as this device sees it. Paths are as the tree shows them, the outbox included. */
export class Files {
  readonly projects: Projects;
  readonly navigation: Navigation;
  readonly listings: Listings;
  readonly copies: Copies;
  readonly edits: UnsavedEdits;
  readonly outbox: FileOutbox;
  readonly folders: Folders;
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- It is filled while deriving.
  readonly #subscribers = new Map<string, () => void>();
  /** This device's moves that the server has made, and has yet to tell every device of. */
  #ownMoves: Move[] = [];
  #lastWritten?: { version: string; text: string };

  constructor(
    readonly session: Session,
    drawer: { isOpen: boolean; projects: Projects },
  ) {
    this.projects = drawer.projects;
    this.navigation = new Navigation(drawer.projects);
    this.listings = new Listings(session.store);
    this.copies = new Copies(session.store);
    this.edits = new UnsavedEdits(session.store);
    this.outbox = new FileOutbox(session);
    this.folders = $derived(withPending(this.listings.folders, this.outbox.waiting));

    session.sync.notices.on((notice) => this.#heed(notice));
    session.sync.applied.on((applied) => this.#settle(applied));
    this.listings.listed.on((isGone) => void this.copies.drop(isGone));
    // These last as long as the page.
    $effect.root(() => {
      keepCopiesFresh(this.copies, this.listings, () => session.isOnline);
      this.outbox.announceRefusals(drawer);
      $effect(() => this.edits.compareWith(this.folders));
      $effect(() => {
        if (session.isOnline) untrack(() => this.listings.invalidate());
      });
    });
  }

  serverPath(path: string): string {
    return serverPathOf(path, this.outbox.waiting);
  }

  /** Nothing for an item whose deletion is waiting. */
  find(path: string): Item | undefined {
    const item = this.folders.get(parentOf(path))?.find((item) => item.path === path);
    return item?.pending?.type === 'delete' ? undefined : item;
  }

  /** The text of this device's last save, if that is what the version holds. */
  textWrittenAs(version: string | null): string | undefined {
    return this.#lastWritten?.version === version ? this.#lastWritten.text : undefined;
  }

  /** Keeps a folder's listing fresh until the returned function is called. */
  watch(folder: string): Unsubscribe {
    return this.listings.watch(this.serverPath(folder));
  }

  /** Walks down from the top, so that text which only looks like a path costs no request. */
  has(path: string): boolean {
    return [...ancestorsOf(path), path].every((step) => {
      const folder = parentOf(step);
      const subscribe = this.#subscribers.get(folder) ?? createSubscriber(() => this.watch(folder));
      this.#subscribers.set(folder, subscribe);
      subscribe();
      return step === path ? !!this.find(step) : this.find(step)?.kind === 'folder';
    });
  }

  async show(path: string, place?: Place): Promise<void> {
    const { navigation } = this;
    navigation.query = '';
    await this.listings.recall(this.serverPath(parentOf(path)));
    try {
      const item = this.find(path) ?? (await this.#lookUp(path));
      navigation.notFound = undefined;
      navigation.reveal(item.path);
      if (item.kind === 'folder') navigation.expanded.add(item.path);
      else navigation.view(item.path, place);
    } catch (error) {
      navigation.notFound = hasCode(error, 'not-found')
        ? `${path} is not in the workspace any more.`
        : `${path} cannot be opened. ${messageOf(error)}.`;
    }
  }

  /** Shows what was attached, where the server has no id for it or cannot be asked. */
  async showAttached({ name, path, version }: Attachment): Promise<void> {
    const url = `${workspaceUrl('entry', path)}&version=${encodeURIComponent(version ?? '')}`;
    const found = await api<Found>(url).catch(() => undefined);
    if (!found) await this.#recallAll();
    const item = found?.entry ?? findVersion(this.folders, version ?? null) ?? this.find(path);
    if (!item || !version || item.version === version) return this.show(item?.path ?? path);
    this.navigation.reveal(item.path);
    this.navigation.notFound = `${name} has been changed or replaced since it was attached.`;
  }

  /** Moves what points at a path along with it. */
  follow(from: string, to: string): void {
    this.navigation.follow(from, to);
    this.edits.follow(from, to);
  }

  /** Gives the id of its entry in the outbox. */
  submit(operation: FileOperation): Promise<string> {
    // Online, the user sees the file as it is, also one that a program keeps writing to.
    const isSeenLive = this.session.isOnline && ['move', 'delete'].includes(operation.type);
    return this.session.commands.submit({ ...operation, ...(isSeenLive && { orChanged: true }) });
  }

  /** Offline, a folder is deleted only if it has gained nothing since the server was last seen. */
  async delete({ path, kind, version }: Item): Promise<void> {
    const { isOnline, store } = this.session;
    if (isOnline || kind !== 'folder') {
      return void (await this.submit({ type: 'delete', path, version }));
    }
    const now = Date.now();
    const lastOnline = (await readLastOnline(store).catch(ignoreCacheFailure)) ?? now;
    await this.submit({ type: 'delete', path, version, unseenMs: Math.max(0, now - lastOnline) });
  }

  async search(query: string, top = ''): Promise<Matches> {
    if (query.trim() === '') {
      await (this.session.mayBeOnline ? this.listings.load(top) : this.listings.recall(top));
      return { items: [...(this.folders.get(top) ?? [])], scope: 'all' };
    }
    try {
      if (this.session.mayBeOnline) {
        return withKnown(await searchNames(query, top), this.folders, this.outbox.waiting, query);
      }
    } catch (error) {
      if (!hasCode(error, 'unreachable')) throw error;
    }
    await this.#recallAll();
    return { items: searchKnown(this.folders, query, top), scope: 'last-seen' };
  }

  async #recallAll(): Promise<void> {
    const cached = await listCachedFolders(this.session.store).catch(ignoreCacheFailure);
    await Promise.all((cached ?? []).map((folder) => this.listings.recall(folder)));
  }

  /** Asks the server, which also knows old names and look-alike ones. */
  async #lookUp(path: string): Promise<Item> {
    const entry = await fetchEntry(path);
    this.listings.invalidate([parentOf(entry.path)]);
    await this.listings.load(parentOf(entry.path));
    return entry;
  }

  #heed(notice: Notice): void {
    if (notice.topic !== 'files') return;
    for (const { from, to } of notice.moves) {
      // The view has long shown such a move as made, so what has the old name now is a newer file.
      if (this.#claimMove({ from, to }) && this.find(from)) continue;
      void this.copies.move(from, to);
      this.follow(from, to);
    }
    this.listings.invalidate(notice.folders);
  }

  #claimMove({ from, to }: Move): boolean {
    const made = this.#ownMoves.findIndex((move) => move.from === from && move.to === to);
    if (made >= 0) this.#ownMoves.splice(made, 1);
    const isWaiting = this.outbox.waiting.some(
      ({ operation: op }) => op.type === 'move' && op.path === from && op.to === to,
    );
    return made >= 0 || isWaiting;
  }

  #settle(applied: Applied): void {
    const { operation, outcome } = applied;
    if (isChatOperation(operation)) return;
    if (operation.type === 'move') {
      this.#ownMoves.push({ from: operation.path, to: operation.to });
      void this.copies.move(operation.path, operation.to);
    }
    if (operation.type === 'write-file' && outcome.version) {
      this.#lastWritten = { version: outcome.version, text: operation.text };
      const text = {
        content: operation.text,
        truncated: false,
        chosenEncoding: operation.encoding,
      };
      const file = { version: outcome.version, size: new Blob([operation.text]).size, text };
      void this.copies.remember(outcome.path ?? operation.path, file);
    }
    this.listings.settle(operation, outcome);
    this.edits.settle(applied);
  }
}
