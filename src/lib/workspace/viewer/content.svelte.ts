import { untrack } from 'svelte';
import { toProblem, type Problem } from '#protocol/errors';
import type { CachedFile, Preview } from '$lib/store/workspace-records';
import { ignoreCacheFailure } from '../model/cache-failure';
import type { Files } from '../model/files.svelte';
import type { Item } from '../model/item';
import { isConverted, mediaOf, MOST_REMEMBERED_BYTES } from '../model/media';
import { pendingTextOf } from '../model/overlay';
import { lacksPreview } from '../model/previews';

/** With neither text nor bytes, media are streamed and other files cannot be shown. */
export type Shown = Omit<CachedFile, 'version'> & { version: string | null };

/** What the viewer shows: the outbox's text, else this device's copy, then the server's. */
export class LoadedFile {
  shown = $state.raw<Shown>();
  /** Why the newest version could not be had. An older one may be shown all the same. */
  problem = $state.raw<Problem>();
  /** Set while the server makes the preview of what is shown, and if it could not. */
  awaitedPreview = $state.raw<{ problem?: Problem }>();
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
    const path = this.files.serverPath(this.item().path);
    const file = await this.files.copies.readAs(path, encoding);
    const ticket = ++this.#latest;
    this.encoding = encoding;
    await this.#showWithPreview(path, file, () => ticket === this.#latest);
  }

  /** Of a recording. It is not put in `shown`, which would restart what is playing. */
  async transcript(): Promise<string> {
    const { path, version, size } = untrack(this.item);
    const preview = await this.#preview(this.files.serverPath(path), { version, size });
    return preview.kind === 'picture' ? '' : preview.content;
  }

  #show(shown: Shown, awaitedPreview?: { problem?: Problem }): void {
    this.shown = shown;
    this.problem = undefined;
    this.awaitedPreview = awaitedPreview;
  }

  #preview(path: string, file: Shown): Promise<Preview> {
    return this.files.copies.preview(path, { ...file, version: file.version ?? '' });
  }

  async #showWithPreview(path: string, file: Shown, isWanted: () => boolean): Promise<void> {
    if (!lacksPreview(path, file)) return this.#show(file);
    // An earlier version's preview stays meanwhile, and with it the reader's place.
    if (!this.shown?.preview) this.#show(file, {});
    try {
      const preview = await this.#preview(path, file);
      if (isWanted()) this.#show({ ...file, preview });
    } catch (error) {
      if (isWanted()) this.#show(file, { problem: toProblem(error) });
    }
  }

  async #load(path: string, wanted: Shown, isWanted: () => boolean): Promise<void> {
    const { copies, session } = this.files;
    // A rename or a reconnection must not restart what is playing.
    const { bytes, preview, version } = this.shown ?? {};
    const isWhole = preview || (bytes && mediaOf(path) && !isConverted(path));
    if (isWhole && version === wanted.version) return;
    const copy = await copies.recall(path);
    if (!isWanted()) return;
    if (copy?.version === wanted.version) return this.#showWithPreview(path, copy, isWanted);
    this.shown ??= copy;
    if (isConverted(path)) return this.#showWithPreview(path, wanted, isWanted);

    const kind = mediaOf(path)?.kind;
    const isSmall = wanted.size <= MOST_REMEMBERED_BYTES;
    if (kind && (!isSmall || (session.isOnline && (kind === 'audio' || kind === 'video')))) {
      if (isSmall) copies.fetch(path).catch(ignoreCacheFailure);
      return this.#show(wanted);
    }
    try {
      const file = await copies.fetch(path);
      if (isWanted()) await this.#showWithPreview(path, file, isWanted);
    } catch (error) {
      if (!isWanted()) return;
      this.shown = copy;
      this.problem = toProblem(error);
    }
  }
}
