/* eslint-disable svelte/prefer-svelte-reactivity -- The index is replaced whole, never changed. */
import { hasCode, HoldallError } from '#protocol/errors';
import { officeKindOf } from '#protocol/office-files';
import { fileUrl } from '#protocol/paths';
import { request } from '$lib/session/api';
import type { Store } from '$lib/store/store';
import { CopyStore } from '$lib/store/workspace-copies';
import type { CachedFile, CopyIndex, Preview } from '$lib/store/workspace-records';
import { ignoreCacheFailure } from './cache-failure';
import type { IsGone } from './listings.svelte';
import { mediaOf } from './media';
import { fetchPreview, lacksPreview } from './previews';
import { fetchBytes, fetchText } from './server';

/** The content of files, from the server or from this device. Paths are the server's. */
export class Copies {
  index = $state.raw<CopyIndex>(new Map());
  readonly #store: CopyStore;

  constructor(store: Store) {
    this.#store = new CopyStore(store);
    void this.readIndex();
  }

  /** Another tab, or Settings, may have changed it. */
  async readIndex(): Promise<void> {
    this.index = (await this.#store.index().catch(ignoreCacheFailure)) ?? new Map();
  }

  isKept(path: string): boolean {
    return this.index.get(path)?.kept ?? false;
  }

  recall(path: string): Promise<CachedFile | undefined> {
    return this.#store.open(path).catch(ignoreCacheFailure);
  }

  /** Fetches what the viewer needs, and remembers it. A file that is not text comes with neither. */
  async fetch(path: string): Promise<CachedFile> {
    const file = mediaOf(path) ? await fetchBytes(path) : await this.#fetchText(path);
    await this.remember(path, file);
    return file;
  }

  /** What the server makes of this version, which then stays with its copy. */
  async preview(path: string, file: CachedFile): Promise<Preview> {
    const known = await this.recall(path);
    if (known?.version === file.version && known.preview) return known.preview;
    const preview = await fetchPreview(path, file);
    const copy = await this.recall(path);
    if (copy?.version !== file.version) await this.remember(path, { ...file, preview });
    else await this.#quietly(this.#store.put(path, { ...copy, preview }));
    return preview;
  }

  /** All of a file, from the server or else from this device. */
  async read(path: string, mostBytes: number): Promise<Blob> {
    try {
      const response = await request(fileUrl(path));
      if (Number(response.headers.get('content-length')) <= mostBytes) return await response.blob();
      await response.body?.cancel();
      throw new HoldallError('too-large', `${path} is too large`);
    } catch (error) {
      const copy = hasCode(error, 'unreachable') ? await this.recall(path) : undefined;
      const content = copy?.text?.truncated === false ? copy.text.content : copy?.bytes;
      if (content === undefined) throw error;
      return new Blob([content], { type: mediaOf(path)?.type });
    }
  }

  /** The choice stays with this device's copy, and so holds for later versions too. */
  async readAs(path: string, encoding: string | undefined): Promise<CachedFile> {
    const file = await fetchText(path, encoding);
    const kept = this.isKept(path) ? await this.recall(path) : undefined;
    if (kept?.version !== file.version) await this.remember(path, file);
    else await this.#quietly(this.#store.put(path, { bytes: kept.bytes, ...file }, { keep: true }));
    return file;
  }

  async chosenEncoding(path: string): Promise<string | undefined> {
    return (await this.recall(path))?.text?.chosenEncoding;
  }

  /** A kept file is left to `keep`, which stores all of it. */
  async remember(path: string, file: CachedFile): Promise<void> {
    if (!this.isKept(path)) await this.#quietly(this.#store.put(path, file));
  }

  /** Stores the whole file, to view and to download. One that does not fit is no longer kept. */
  async keep(path: string, size: number): Promise<void> {
    try {
      await this.#store.assertRoom(path, size);
      const decoded = mediaOf(path) ? undefined : await this.#fetchText(path);
      const whole = await fetchBytes(path);
      // A file that cannot be previewed can still be kept, to download.
      const preview = lacksPreview(path, { ...decoded })
        ? await fetchPreview(path, { ...decoded }).catch(() => undefined)
        : undefined;
      // Should the file change between the two, the older version gets it fetched again.
      await this.#store.put(path, { ...whole, ...decoded, preview }, { keep: true });
      await this.#fetchRenderer(path, whole.bytes!).catch(ignoreCacheFailure);
    } catch (error) {
      if (hasCode(error, 'too-large')) await this.#store.stopKeeping(path);
      throw error;
    } finally {
      await this.readIndex();
    }
  }

  stopKeeping(path: string): Promise<void> {
    return this.#quietly(this.#store.stopKeeping(path));
  }

  move(from: string, to: string): Promise<void> {
    return this.#quietly(this.#store.move(from, to));
  }

  async drop(isGone: IsGone): Promise<void> {
    if ([...this.index.keys()].some(isGone)) await this.#quietly(this.#store.drop(isGone));
  }

  /** It is not installed with the app, and a kept file may never have been opened. */
  async #fetchRenderer(path: string, bytes: ArrayBuffer): Promise<void> {
    const kind = officeKindOf(path);
    if (!kind || !navigator.serviceWorker?.controller) return;
    await (await import('../viewer/office/open')).fetchRenderer(kind, bytes);
  }

  async #fetchText(path: string): Promise<CachedFile> {
    return fetchText(path, await this.chosenEncoding(path));
  }

  async #quietly(change: Promise<void>): Promise<void> {
    await change.catch(ignoreCacheFailure);
    await this.readIndex();
  }
}
