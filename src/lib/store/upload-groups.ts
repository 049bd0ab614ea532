// A write costs Chromium the same for one record as for a dozen, so uploads are stored in groups.
import { newId } from '#protocol/schema';
import type { UploadGroup, UploadRecord } from './records';

/** Chromium keeps a value of over 64 KiB in a file of its own, which is slow and can be lost. */
const GROUP_BYTES = 56_000;
/** About what a record takes once it has landed, without its name and bytes. */
const RECORD_BYTES = 500;

export type UploadChanges = ReadonlyMap<string, UploadRecord | undefined>;

/** Which stored group each upload is in. */
export class UploadGroups {
  readonly #byUpload = new Map<string, UploadGroup>();

  constructor(stored: UploadGroup[] = []) {
    this.noteStored(stored);
  }

  get rows(): UploadRecord[] {
    return [...new Set(this.#byUpload.values())].flatMap(({ rows }) => rows);
  }

  /** The groups that `changes` alter or begin, as they would be then. An empty one is to go. */
  after(changes: UploadChanges): UploadGroup[] {
    const altered = new Set<UploadGroup>();
    const begun: UploadGroup[] = [];
    const moved = new Set<string>();
    let room = 0;
    for (const [id, row] of changes) {
      const group = this.#byUpload.get(id);
      if (group) altered.add(group);
      if (!row || (group && !hasGrown(group, row))) continue;
      if (group) moved.add(id);
      const bytes = RECORD_BYTES + 4 * row.name.length + (row.bytes?.length ?? 0);
      if (bytes > room) {
        begun.push({ id: newId(), rows: [] });
        room = GROUP_BYTES;
      }
      begun.at(-1)?.rows.push(row);
      room -= bytes;
    }
    const current = (row: UploadRecord): UploadRecord | [] => {
      if (!changes.has(row.id)) return row;
      return moved.has(row.id) ? [] : (changes.get(row.id) ?? []);
    };
    return [...[...altered].map(({ id, rows }) => ({ id, rows: rows.flatMap(current) })), ...begun];
  }

  noteStored(groups: UploadGroup[], changes: UploadChanges = new Map()): void {
    for (const id of changes.keys()) this.#byUpload.delete(id);
    for (const group of groups) for (const { id } of group.rows) this.#byUpload.set(id, group);
  }
}

/** A file that was listed unread brings its bytes later, and its group has no room for those. */
function hasGrown({ rows }: UploadGroup, { id, bytes }: UploadRecord): boolean {
  return bytes !== undefined && rows.some((row) => row.id === id && !row.bytes);
}
