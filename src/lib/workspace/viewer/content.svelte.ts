import { untrack } from 'svelte';
import { toProblem, type Problem } from '#protocol/errors';
import type { CachedFile } from '$lib/store/workspace-records';
import { ignoreCacheFailure } from '../model/cache-failure';
import type { Files } from '../model/files.svelte';
import type { Item } from '../model/item';
import { mediaOf, MOST_REMEMBERED_BYTES } from '../model/media';
import { pendingTextOf } from '../model/overlay';

/** With neither text nor bytes, media are streamed and other files cannot be shown. */
export type Shown = Omit<CachedFile, 'version'> & { version: string | null };

/** What the viewer shows: the outbox's text, else this device's copy, then the server's. */
export class LoadedFile {
  shown = $state.raw<Shown>();
  /** Why the newest version could not be had. An older one may be shown all the same. */
  problem = $state.raw<Problem>();
  /** What the user chose to read the file as. A save must encode it the same way. */
  encoding = $state<string>();
  #attempts = $state(0);
  #latest = 0;

  constructor(
    private readonly files: Files,
    private readonly item: () => Item,
  ) {
    const { path, version, size, kind } = $derived(item());
    const serverPath = $derived(files.serverPath(path));
    const pendingText = $derived(pendingTextOf(path, files.outbox.waiting));

    void files.copies
      .chosenEncoding(untrack(() => serverPath))
      .then((name) => (this.encoding = name));

    $effect(() => {
      void [this.#attempts, files.session.isOnline];
      const ticket = ++this.#latest;
      const text = pendingText ?? files.textWrittenAs(version);
      const wanted = { version, size };
      const from = serverPath;
      if (text !== undefined) this.#show({ ...wanted, text: { content: text, truncated: false } });
      else if (kind !== 'file') this.#show(wanted);
      else untrack(() => void this.#load(from, wanted, () => ticket === this.#latest));
    });
  }

  retry(): void {
    this.#attempts++;
  }

  /** Without an encoding, the server guesses again. */
  async readAs(encoding: string | undefined): Promise<void> {
    const { files } = this;
    this.#show(await files.copies.readAs(files.serverPath(this.item().path), encoding));
    this.encoding = encoding;
  }

  #show(shown: Shown): void {
    this.shown = shown;
    this.problem = undefined;
  }

  async #load(path: string, wanted: Shown, isWanted: () => boolean): Promise<void> {
    const { copies, session } = this.files;
    // A rename or a reconnection must not restart what is playing.
    if (mediaOf(path) && this.shown?.bytes && this.shown.version === wanted.version) return;
    const copy = await copies.recall(path);
    if (!isWanted()) return;
    if (copy?.version === wanted.version) return this.#show(copy);
    this.shown ??= copy;

    const kind = mediaOf(path)?.kind;
    const isSmall = wanted.size <= MOST_REMEMBERED_BYTES;
    if (kind && (!isSmall || (session.isOnline && (kind === 'audio' || kind === 'video')))) {
      if (isSmall) copies.fetch(path).catch(ignoreCacheFailure);
      return this.#show(wanted);
    }
    try {
      const file = await copies.fetch(path);
      if (isWanted()) this.#show(file);
    } catch (error) {
      if (!isWanted()) return;
      this.shown = copy;
      this.problem = toProblem(error);
    }
  }
}
