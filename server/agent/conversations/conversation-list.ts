import {
  PAGE_CONVERSATIONS,
  type Conversation,
  type ConversationChanges,
  type ConversationPage,
  type ListPosition,
} from '#protocol/conversations';
import { Emitter } from '#protocol/emitter';
import { newId } from '#protocol/schema';
import type { ConversationTable, StoredConversation } from './conversation-table';

const REMEMBERED_CHANGES = 1000;

/** The conversations as the sidebar lists them, and which of them changed when. */
export class ConversationList {
  /** With the id of a conversation that is new, changed or deleted. */
  readonly changed = new Emitter<string>();
  /** A device has a conversation on screen, up to `seq`. */
  readonly shown = new Emitter<{ id: string; seq: number }>();
  /** Versions of an earlier start mean nothing, as a backup may have been restored since. */
  readonly #start = newId();
  readonly #latestChanges: string[] = [];
  #changeCount = 0;

  constructor(
    private readonly table: ConversationTable,
    private readonly activityOf: (id: string) => Conversation['activity'],
  ) {}

  get version(): string {
    return `${this.#start}.${this.#changeCount}`;
  }

  announce(id: string): void {
    this.#changeCount++;
    if (this.#latestChanges.push(id) > REMEMBERED_CHANGES) this.#latestChanges.shift();
    this.changed.emit(id);
  }

  /** Newest first. */
  all(): Conversation[] {
    return this.#withActivity(this.table.list());
  }

  inProject(projectId: string): string[] {
    return this.table.inProject(projectId);
  }

  find(id: string): Conversation | undefined {
    return this.lookUp([id]).conversations[0];
  }

  lookUp(ids: string[]): ConversationChanges {
    const conversations = this.#withActivity(this.table.withIds(ids));
    const found = new Set(conversations.map(({ id }) => id));
    return { conversations, gone: ids.filter((id) => !found.has(id)) };
  }

  /** The first page also holds every pinned conversation. */
  page(before?: ListPosition): ConversationPage {
    const rows = this.table.list(before, PAGE_CONVERSATIONS + 1);
    const last = rows.splice(PAGE_CONVERSATIONS).length > 0 ? rows.at(-1) : undefined;
    const pinned = before ? [] : this.table.pinned();
    rows.push(...pinned.filter(({ id }) => !rows.some((row) => row.id === id)));
    const older = last && { updatedAt: last.updatedAt, id: last.id };
    return { conversations: this.#withActivity(rows), older };
  }

  /** Nothing if that version is unknown, or so old that a first page costs less. */
  changesSince(version: string): ConversationChanges | undefined {
    const [start, count] = version.split('.');
    const from = this.#latestChanges.length - (this.#changeCount - Number(count));
    if (start !== this.#start || !(from >= 0 && from <= this.#latestChanges.length)) return;
    const ids = [...new Set(this.#latestChanges.slice(from))];
    return ids.length <= PAGE_CONVERSATIONS ? this.lookUp(ids) : undefined;
  }

  /** A device has shown the log up to `seq`. An answer that came after that stays unread. */
  markRead(id: string, seq: number): void {
    this.shown.emit({ id, seq });
    if (this.table.markRead(id, seq)) this.announce(id);
  }

  /** Keeps it out of lists until something more happens in it. */
  quieten(id: string): void {
    this.table.quieten(id);
    this.announce(id);
  }

  countUnread(): number {
    return this.table.countUnread();
  }

  #withActivity(rows: StoredConversation[]): Conversation[] {
    return rows.map((row) => ({ ...row, activity: this.activityOf(row.id) }));
  }
}
