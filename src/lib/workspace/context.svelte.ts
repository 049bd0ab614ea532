import { createContext, untrack } from 'svelte';
import type { Attachment } from '#protocol/attachments';
import { Emitter } from '#protocol/emitter';
import { isChatOperation } from '#protocol/operations';
import { isWithin } from '#protocol/paths';
import type { Place } from '#protocol/place';
import type { Quote } from '#protocol/quotes';
import { useProjects } from '$lib/session/projects.svelte';
import type { Session } from '$lib/session/session.svelte';
import { writeLastOnline } from '$lib/store/last-online';
import { readCopyIndex } from '$lib/store/workspace-cache';
import type { Existing } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';
import { announce } from './announce';
import type { Files } from './model/files.svelte';
import type { Item } from './model/item';

/** What the drawer hands to the composer. */
export type Attachable = Existing;

const NOTE_ONLINE_EVERY_MS = 5000;

/** With its version, by which it is found again if it is moved before the message goes. */
export function attachableOf({ path, kind, size, version }: Item): Attachable | undefined {
  return kind === 'other' ? undefined : { path, kind, size, version: version ?? undefined };
}

/** The workspace as the rest of the app sees it. All that is behind it loads on first use. */
export class Workspace {
  readonly projects = useProjects();
  isOpen = $state(false);
  /** False while the drawer is open only for a file that the chat led to. */
  showsTree = $state(true);
  /** The user points at something in a file, for the next message. */
  readonly asked = new Emitter<{ quote: Quote; picture?: File }>();
  /** Set once `load` has resolved. */
  files = $state.raw<Files>();
  #loading?: Promise<Files>;

  constructor(private readonly session: Session) {
    session.sync.applied.on((applied) => announce(applied, (path) => this.show(path)));

    // Waiting changes and kept files need looking after while the drawer is closed, too.
    $effect(() => {
      if (session.view.outbox.some(({ operation }) => !isChatOperation(operation))) this.#wake();
    });
    // A folder that is deleted offline is deleted as it was then.
    $effect(() => {
      if (!session.isOnline) return;
      const note = (): void =>
        void writeLastOnline(session.store, Date.now()).catch(() => undefined);
      const timer = setInterval(note, NOTE_ONLINE_EVERY_MS);
      note();
      return () => {
        clearInterval(timer);
        note();
      };
    });
    readCopyIndex(session.store).then(
      (index) => [...index.values()].some(({ kept }) => kept) && this.#wake(),
      () => undefined,
    );
  }

  /** The file that is on screen. */
  get viewed(): string | undefined {
    const path = this.isOpen ? this.files?.navigation.viewed : undefined;
    return path && this.files?.find(path)?.path;
  }

  toggle(): void {
    if (this.isOpen) this.close();
    else this.isOpen = true;
  }

  close(): void {
    if (!this.showsTree && this.files) this.files.navigation.viewed = undefined;
    [this.isOpen, this.showsTree] = [false, true];
  }

  /** Opens the drawer on a file or folder, and the viewer at `place`. */
  show(path: string, place?: Place): void {
    this.#open((files) => files.show(path, place)).catch(toast.error);
  }

  showAttached(attachment: Attachment): void {
    this.#open((files) => files.showAttached(attachment)).catch(toast.error);
  }

  /** Reactive: false until it is known to exist. */
  has(path: string): boolean {
    if (!this.files) this.#wake();
    return this.files?.has(path) ?? false;
  }

  /** Files and folders by name, the project's first; the top folder for an empty query. Offline, of those last seen. */
  async searchPaths(query: string): Promise<Attachable[]> {
    const files = await this.load();
    const { folder } = this.projects;
    const { items } = await files.search(query, folder);
    const others = folder && query.trim() ? (await files.search(query)).items : [];
    return [...items, ...others.filter(({ path }) => !isWithin(path, folder))].flatMap(
      (item) => attachableOf(item) ?? [],
    );
  }

  load(): Promise<Files> {
    this.#loading ??= import('./model/files.svelte').then(
      ({ Files }) => (this.files = new Files(this.session, this)),
      (error: unknown) => {
        this.#loading = undefined;
        throw error;
      },
    );
    return this.#loading;
  }

  async #open(goTo: (files: Files) => Promise<void>): Promise<void> {
    if (!this.isOpen) [this.isOpen, this.showsTree] = [true, false];
    const files = await this.load();
    await goTo(files);
    const { viewed, cursor, notFound } = files.navigation;
    if (notFound || viewed !== cursor) this.showsTree = true;
  }

  /** Nobody asked for this load, so its failure is left for the next one to report. */
  #wake(): void {
    untrack(() => this.load()).catch(() => undefined);
  }
}

export const [useWorkspace, provideWorkspace] = createContext<Workspace>();
