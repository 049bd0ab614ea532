/* eslint-disable svelte/prefer-svelte-reactivity -- Bookkeeping must not rerun the effects. */
import { hasCode, messageOf } from '#protocol/errors';
import { ancestorsOf, nameOf, parentOf } from '#protocol/paths';
import { toast } from '$lib/ui/toasts.svelte';
import { ignoreCacheFailure } from './cache-failure';
import type { Copies } from './copies.svelte';
import type { Listings } from './listings.svelte';
import { mediaOf } from './media';

/** Follows the files that are kept offline, and the folders that lead to them. Runs as effects. */
export function keepCopiesFresh(copies: Copies, listings: Listings, isOnline: () => boolean): void {
  const kept = $derived([...copies.index].filter(([, record]) => record.kept));
  /** The version last tried, so that a failure is not repeated before the next connection. */
  const tried = new Map<string, string>();

  $effect(() => {
    for (const folder of new Set(kept.flatMap(([path]) => ['', ...ancestorsOf(path)]))) {
      $effect(() => listings.watch(folder));
    }
  });

  // The PDF viewer is not installed with the app, and a kept file may never have been opened.
  const keepsPdf = $derived(kept.some(([path]) => mediaOf(path)?.kind === 'pdf'));
  $effect(() => {
    if (!keepsPdf || !isOnline() || !navigator.serviceWorker?.controller) return;
    import('../viewer/pdf/document')
      .then(({ fetchViewer }) => fetchViewer())
      .catch(ignoreCacheFailure);
  });

  $effect(() => {
    if (!isOnline()) return tried.clear();
    for (const [path, { version }] of kept) {
      const item = listings.folders.get(parentOf(path))?.find((item) => item.path === path);
      if (!item?.version || item.version === version || item.version === tried.get(path)) continue;
      tried.set(path, item.version);
      copies.keep(path, item.size).catch((error: unknown) => {
        if (!hasCode(error, 'too-large', 'storage-refused')) return;
        const message = `The offline copy of ${nameOf(path)} is out of date`;
        toast.error(message, { detail: messageOf(error) });
      });
    }
  });
}
