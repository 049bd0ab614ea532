import { joinQuotes, splitQuotes, type Quote } from '#protocol/quotes';
import { joinDrafts, readDraft, writeDraft } from '$lib/store/drafts';
import type { Store } from '$lib/store/store';

/** The composer's text. It is written through on every change, so a reload loses none of it. */
export class Draft {
  #id?: string;
  #text = $state('');
  /** Counts changes, so that a slow read never overwrites what was typed meanwhile. */
  #edits = 0;
  /** Text that storage has not taken, by draft id. It lasts as long as the page. */
  readonly #unstored: Record<string, string | undefined> = {};

  constructor(private readonly store: Store) {}

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.#edits++;
    if (this.#id) this.#write(this.#id, text);
  }

  /** The text without its quotes. */
  get typed(): string {
    return splitQuotes(this.#text).typed;
  }

  set typed(typed: string) {
    this.text = joinQuotes(this.quotes, typed);
  }

  get quotes(): Quote[] {
    return splitQuotes(this.#text).quotes;
  }

  set quotes(quotes: Quote[]) {
    this.text = joinQuotes(quotes, this.typed);
  }

  async open(id: string): Promise<void> {
    if (id === this.#id) return;
    this.#id = id;
    this.#text = '';
    const edits = this.#edits;
    const stored = await this.#read(id);
    if (id !== this.#id) return;
    if (edits === this.#edits) this.#text = stored;
    else this.text = joinDrafts(stored, this.#text);
  }

  /** Picks up what another tab or the sync worker has written. */
  async refresh(): Promise<void> {
    const [id, edits] = [this.#id, this.#edits];
    if (!id) return;
    const stored = await this.#read(id);
    if (id === this.#id && edits === this.#edits) this.#text = stored;
  }

  /** Adds to the end of a draft, which need not be the one on screen. */
  async append(id: string, text: string): Promise<void> {
    const stored = id === this.#id ? this.#text : await this.#read(id);
    if (id === this.#id) this.text = joinDrafts(this.#text || stored, text);
    else this.#write(id, joinDrafts(stored, text));
  }

  /** Takes out what was sent. Whatever was typed since goes on as the draft `nextId`. */
  consume(sent: string, nextId: string): void {
    const rest = this.#text.startsWith(sent) ? this.#text.slice(sent.length) : this.#text;
    this.text = '';
    this.#id = nextId;
    this.text = rest;
  }

  async #read(id: string): Promise<string> {
    return this.#unstored[id] ?? readDraft(this.store, id).catch(() => '');
  }

  #write(id: string, text: string): void {
    this.#unstored[id] = text;
    writeDraft(this.store, id, text).then(
      () => {
        if (this.#unstored[id] === text) delete this.#unstored[id];
      },
      // The sync worker shares this database, and reports its failure for the whole app.
      () => undefined,
    );
  }
}
