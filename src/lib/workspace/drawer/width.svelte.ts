import { innerWidth } from 'svelte/reactivity/window';
import type { Store } from '$lib/store/store';
import { ignoreCacheFailure } from '../model/cache-failure';

export const NARROWEST = 300;
const USUAL = 360;
/** What the chat and its list of conversations keep. */
const LEFT_FOR_CHAT = 620;
const KEY = 'drawer-width';

/** Outlives the drawer, so that it opens again without a jump. */
let wanted = $state(USUAL);

export class DrawerWidth {
  readonly widest: number = $derived(Math.max(USUAL, (innerWidth.current ?? 0) - LEFT_FOR_CHAT));
  readonly current: number = $derived(Math.max(NARROWEST, Math.min(wanted, this.widest)));
  readonly isWidened: boolean = $derived(this.current > USUAL && this.current === this.widest);

  constructor(private readonly store: Store) {
    store
      .use((database) => database.get('meta', KEY))
      .then((stored) => typeof stored === 'number' && (wanted = stored), ignoreCacheFailure);
  }

  set(width: number): void {
    wanted = Math.round(width);
  }

  toggle(): void {
    this.set(this.isWidened ? USUAL : this.widest);
    this.save();
  }

  save(): void {
    this.store.use((database) => database.put('meta', this.current, KEY)).catch(ignoreCacheFailure);
  }
}
