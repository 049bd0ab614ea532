import { innerWidth } from 'svelte/reactivity/window';
import type { Store } from '$lib/store/store';
import { wide } from '$lib/ui/viewport';
import { ignoreCacheFailure } from '../model/cache-failure';

export const NARROWEST = 300;
const USUAL = 360;
/** Of the window, for an open file. */
const VIEWER_SHARE = 0.62;
const LEFT_FOR = { chat: 360, chatAndList: 620 };
const KEYS = ['drawer-width', 'viewer-width'] as const;

/** Outlives the drawer, so that it opens again without a jump. */
const wanted: Partial<Record<(typeof KEYS)[number], number>> = $state({});

/** The drawer has one width for the tree alone, and another with a file open. */
export class DrawerWidth {
  constructor(
    private readonly store: Store,
    private readonly isViewing: () => boolean,
  ) {
    for (const key of KEYS) {
      store
        .use((database) => database.get('meta', key))
        .then((stored) => typeof stored === 'number' && (wanted[key] = stored), ignoreCacheFailure);
    }
  }

  get widest(): number {
    const left = this.isViewing() && !wide.current ? LEFT_FOR.chat : LEFT_FOR.chatAndList;
    return Math.max(USUAL, (innerWidth.current ?? 0) - left);
  }

  get current(): number {
    const usual = this.isViewing() ? Math.round((innerWidth.current ?? 0) * VIEWER_SHARE) : USUAL;
    return Math.max(NARROWEST, Math.min(wanted[this.#key] ?? usual, this.widest));
  }

  set(width: number): void {
    wanted[this.#key] = Math.round(width);
  }

  save(): void {
    const [width, key] = [this.current, this.#key];
    this.store.use((database) => database.put('meta', width, key)).catch(ignoreCacheFailure);
  }

  get #key(): (typeof KEYS)[number] {
    return this.isViewing() ? 'viewer-width' : 'drawer-width';
  }
}
