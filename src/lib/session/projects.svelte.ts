import { createContext } from 'svelte';
import { page } from '$app/state';
import { isWithin } from '#protocol/paths';
import type { Project } from '#protocol/projects';
import { projectOfNewChat } from '$lib/store/drafts';
import { Remote } from './remote.svelte';
import { useSession } from './session.svelte';
import { conversationIdIn, projectIdIn } from './urls';

const STORED_AS = 'projects';

/** The projects, offline as last seen, and the one that is on screen. */
export class Projects {
  readonly #session = useSession();
  readonly #remote = new Remote<Project[]>('/api/projects', 'projects');
  #stored = $state.raw<Project[]>([]);
  readonly all = $derived(this.#remote.value ?? this.#stored);
  /** Known before the list is, so that no message can slip out of its project. */
  readonly currentId = $derived(projectIdIn(page.url) ?? this.idOf(conversationIdIn(page.url)));
  readonly current = $derived(this.all.find(({ id }) => id === this.currentId));
  /** Of the current one, and otherwise the workspace itself. */
  readonly folder = $derived(this.current?.folder ?? '');

  constructor() {
    const { store } = this.#session;
    // The sync worker shares this database, and reports its failure for the whole app.
    const ignore = (): void => undefined;
    store
      .use((database) => database.get('meta', STORED_AS))
      .then((stored) => (this.#stored = (stored as Project[] | undefined) ?? []), ignore);
    $effect(() => {
      const { value } = this.#remote;
      if (value) store.use((database) => database.put('meta', value, STORED_AS)).catch(ignore);
    });
  }

  /** The project of a conversation or a draft, also one that the server has not heard of. */
  idOf(draftId: string | undefined): string | undefined {
    if (!draftId) return undefined;
    const { conversations, outbox } = this.#session.view;
    const known = conversations.find(({ id }) => id === draftId);
    const [first] = outbox.flatMap(({ operation }) =>
      operation.type === 'send-message' && operation.conversationId === draftId ? operation : [],
    );
    return (known ?? first)?.projectId ?? projectOfNewChat(draftId);
  }

  /** The folder that a page or text at `path` may take pictures and data from (S5). */
  wallAround(path: string): string {
    return this.all.find(({ folder }) => isWithin(path, folder))?.folder ?? '';
  }

  refresh(): Promise<void> {
    return this.#remote.refresh();
  }
}

export const [useProjects, provideProjects] = createContext<Projects>();
