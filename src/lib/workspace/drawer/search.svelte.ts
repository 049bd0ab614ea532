import { messageOf } from '#protocol/errors';
import type { Files } from '../model/files.svelte';
import type { Matches } from '../model/search';

const TYPING_PAUSE_MS = 120;

/** The matches for the drawer's query, kept fresh while the component that made it lives. */
export class Search {
  matches = $state.raw<Matches>();
  problem = $state<string>();
  #changes = $state(0);

  constructor(files: Files) {
    $effect(() => files.session.onNotice('files', () => this.#changes++));
    $effect(() => {
      const query = files.navigation.query.trim();
      if (query === '') {
        this.matches = this.problem = undefined;
        return;
      }
      const { top } = files.navigation;
      void [this.#changes, files.outbox.waiting, files.session.isOnline];

      let isWanted = true;
      const timer = setTimeout(async () => {
        try {
          const matches = await files.search(query, top);
          if (isWanted) [this.matches, this.problem] = [matches, undefined];
        } catch (error) {
          if (isWanted) this.problem = messageOf(error);
        }
      }, TYPING_PAUSE_MS);
      return () => {
        isWanted = false;
        clearTimeout(timer);
      };
    });
  }
}
