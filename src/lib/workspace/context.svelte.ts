import { createContext, untrack } from 'svelte';
import { isChatOperation } from '#protocol/operations';
import type { Place } from '#protocol/place';
import { useSession, type Session } from '$lib/session/session.svelte';
import { readCopyIndex } from '$lib/store/workspace-cache';
import { toast } from '$lib/ui/toasts.svelte';
import { announce } from './announce';
import type { Files } from './model/files.svelte';
import type { Item } from './model/item';

/** What the drawer hands to the composer. */
export interface Attachable {
  path: string;
  kind: 'file' | 'folder';
  size: number;
}

/** The workspace as the rest of the app sees it. All that is behind it loads on first use. */
export class Workspace {
  isOpen = $state(false);
  #files = $state.raw<Files>();
  #loading?: Promise<Files>;

  constructor(private readonly session: Session) {
    session.sync.applied.on((applied) => announce(applied, (path) => this.show(path)));

    // Waiting changes and kept files need looking after while the drawer is closed, too.
    $effect(() => {
      if (session.view.outbox.some(({ operation }) => !isChatOperation(operation))) this.#wake();
    });
    readCopyIndex(session.store).then(
      (index) => [...index.values()].some(({ kept }) => kept) && this.#wake(),
      () => undefined,
    );
  }

  toggle(): void {
    this.isOpen = !this.isOpen;
  }

  /** Opens the drawer on a file or folder, and the viewer at `place`. */
  show(path: string, place?: Place): void {
    this.isOpen = true;
    this.load()
      .then((files) => files.show(path, place))
      .catch(toast.error);
  }

  /** Reactive: false until it is known to exist. */
  has(path: string): boolean {
    if (!this.#files) this.#wake();
    return this.#files?.has(path) ?? false;
  }

  /** Files and folders by name; the top folder for an empty query. Offline, of those last seen. */
  async searchPaths(query: string): Promise<(Item & Attachable)[]> {
    const { items } = await (await this.load()).search(query);
    return items.filter((item): item is Item & Attachable => item.kind !== 'other');
  }

  load(): Promise<Files> {
    this.#loading ??= import('./model/files.svelte').then(
      ({ Files }) => (this.#files = new Files(this.session, this)),
      (error: unknown) => {
        this.#loading = undefined;
        throw error;
      },
    );
    return this.#loading;
  }

  /** Nobody asked for this load, so its failure is left for the next one to report. */
  #wake(): void {
    untrack(() => this.load()).catch(() => undefined);
  }
}

const [useWorkspace, setWorkspace] = createContext<Workspace>();

export { useWorkspace };

export function provideWorkspace(session: Session = useSession()): Workspace {
  return setWorkspace(new Workspace(session));
}
