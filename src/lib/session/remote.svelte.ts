import { toProblem, type Problem } from '#protocol/errors';
import type { Notice } from '#protocol/notices';
import { api } from './api';
import { useSession } from './session.svelte';

/**
 * An answer from the server, kept fresh while the component that made it lives: fetched on every
 * connection and on every notice of `topic`. The last answer stays while offline, but
 * not once the device is signed out, when it could no longer act on it.
 */
export class Remote<Answer> {
  value = $state.raw<Answer>();
  problem = $state.raw<Problem>();
  #latest = 0;

  constructor(
    /** With a function, it is also fetched whenever what that reads changes. */
    private readonly url: string | (() => string),
    topic?: Notice['topic'],
  ) {
    const session = useSession();
    const isSignedOut = $derived(session.view.reachability === 'signed-out');
    $effect(() => {
      if (!isSignedOut) return;
      this.#latest++;
      this.value = this.problem = undefined;
    });
    $effect(() => {
      if (!session.isOnline) return;
      void this.refresh();
      return topic && session.onNotice(topic, () => void this.refresh());
    });
  }

  async refresh(): Promise<void> {
    const ticket = ++this.#latest;
    try {
      const value = await api<Answer>(typeof this.url === 'string' ? this.url : this.url());
      if (ticket !== this.#latest) return;
      this.value = value;
      this.problem = undefined;
    } catch (error) {
      if (ticket === this.#latest) this.problem = toProblem(error);
    }
  }
}
