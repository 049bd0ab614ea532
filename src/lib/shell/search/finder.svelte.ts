import { untrack } from 'svelte';
import { hasCode, messageOf } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import { conversationHitOf, fileHitOf } from '#protocol/search/hits';
import { parseQuery, type Query } from '#protocol/search/query';
import type { SearchResults } from '#protocol/search/results';
import { useChat } from '$lib/chat/chat.svelte';
import { api } from '$lib/session/api';
import { useProjects } from '$lib/session/projects.svelte';
import { useSession } from '$lib/session/session.svelte';
import { useWorkspace } from '$lib/workspace/context.svelte';
import { scan, type ScannedSource } from './scan';

const TYPING_MS = 80;
/** While the server is still indexing. */
const ASK_AGAIN_MS = 1500;

export interface Findings extends SearchResults {
  text: string;
  query: Query;
  isFromDevice: boolean;
}

/** Searches as the user types: on the server, or on this device when that is out of reach. */
export class Finder {
  readonly #session = useSession();
  readonly #workspace = useWorkspace();
  readonly #chat = useChat();

  /** Searched first. Without it, everything is. */
  project = $state.raw(useProjects().current);
  text = $state('');
  /** They stay while the next are on their way, so the list does not flicker. */
  findings = $state.raw<Findings>();
  failure = $state<string>();
  readonly wanted = $derived(this.text.trim());
  readonly isBehind = $derived(this.wanted !== (this.findings?.text ?? '') && !this.failure);
  #onDevice?: Promise<[files: ScannedSource[], chats: ScannedSource[]]>;

  constructor() {
    $effect(() => {
      const [text, isOnline] = [this.wanted, this.#session.isOnline];
      void this.project;
      this.failure = undefined;
      if (!text) this.findings = undefined;
      else return untrack(() => this.#follow(text, isOnline));
    });
  }

  #follow(text: string, isOnline: boolean): () => void {
    const leaving = new AbortController();
    const { signal } = leaving;
    const ask = async (): Promise<void> => {
      try {
        const findings = await this.#find(text, isOnline, signal);
        if (signal.aborted) return;
        this.findings = findings;
        if (findings.pending > 0) timer = setTimeout(ask, ASK_AGAIN_MS);
      } catch (error) {
        if (signal.aborted) return;
        this.findings = undefined;
        this.failure = messageOf(error);
      }
    };
    let timer = setTimeout(ask, TYPING_MS);
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }

  async #find(text: string, isOnline: boolean, signal: AbortSignal): Promise<Findings> {
    const query = parseQuery(text);
    const { project } = this;
    try {
      if (isOnline) {
        const url = `/api/search?q=${encodeURIComponent(text.toWellFormed())}${project ? `&project=${project.id}` : ''}`;
        return { ...(await api<SearchResults>(url, { signal })), text, query, isFromDevice: false };
      }
    } catch (error) {
      if (!hasCode(error, 'unreachable')) throw error;
    }
    const [files, chats] = await (this.#onDevice ??= this.#readDevice());
    const isHere = (id: string): boolean =>
      this.#chat.conversations.some((each) => each.id === id && each.projectId === project?.id);
    return {
      files: scan(
        files.filter(({ key }) => isWithin(key, project?.folder ?? '')),
        query,
      ).map((match) => fileHitOf(match, query)),
      conversations: scan(
        chats.filter(({ key }) => !project || isHere(key)),
        query,
      ).map((match) => conversationHitOf(match, query)),
      pending: 0,
      text,
      query,
      isFromDevice: true,
    };
  }

  async #readDevice(): Promise<[ScannedSource[], ScannedSource[]]> {
    const { chatsOnDevice, filesOnDevice } = await import('./device-sources');
    return Promise.all([
      this.#workspace.load().then(filesOnDevice),
      chatsOnDevice(this.#session.store, this.#chat.conversations),
    ]);
  }
}
