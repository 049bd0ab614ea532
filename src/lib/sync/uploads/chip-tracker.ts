import { Timer } from '#protocol/clock';
import { formatCount } from '#protocol/format';
import type { SyncMessage } from '#protocol/messages';
import { isChatOperation } from '#protocol/operations';
import { RELAXED } from '$lib/store/ledger';
import type { ChipRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import { folderRefsOf, refsOf, uploadsByChip } from './chip-records';

const GATHER_MS = 300;

/** Keeps chips true: as the workspace changes, it asks what has become of their files (C2). */
export class ChipTracker {
  /** The chips asked about since the last change. */
  readonly #current = new Set<string>();
  readonly #awaited = new Set<string>();
  readonly #next: Timer;

  constructor(private readonly deps: EngineDeps) {
    const { connection, ledger, lease, platform } = deps;
    this.#next = new Timer(platform.clock, () => this.#ask());
    const review = (): void => {
      if (ledger.rows('chips').size > 0) this.#next.setIfIdle(GATHER_MS);
    };
    for (const event of [connection.opened, ledger.changed, lease.changed]) event.on(review);
    connection.closed.on(() => [this.#current, this.#awaited].forEach((ids) => ids.clear()));
    connection.received.on((message) => {
      if (message.type === 'notice' && message.notice.topic === 'files') this.#current.clear();
      else if (!('id' in message && this.#awaited.delete(message.id ?? ''))) return;
      if (message.type === 'located') void this.#note(message);
      review();
    });
  }

  stop(): void {
    this.#next.clear();
  }

  #ask(): void {
    const { connection, ledger, lease } = this.deps;
    // A chip may name a path that a waiting operation has yet to make.
    const isAhead = [...ledger.rows('outbox').values()].some(
      ({ operation, state }) => !isChatOperation(operation) && state !== 'refused',
    );
    if (!connection.isOpen || !lease.isHeld || isAhead) return;
    const uploads = uploadsByChip(ledger);
    for (const [id, chip] of ledger.rows('chips')) {
      if (this.#current.has(id) || this.#awaited.has(id)) continue;
      const own = uploads.get(id) ?? [];
      const refs = folderRefsOf(own) ?? (chip.place.in !== 'drawer' && refsOf(chip, own));
      if (!refs) continue;
      this.#current.add(id);
      this.#awaited.add(id);
      connection.send({ type: 'locate', id, refs });
    }
  }

  #note({ id, found }: SyncMessage<'located'>): Promise<void> {
    const { ledger } = this.deps;
    return ledger.change((edit) => {
      const chip = ledger.rows('chips').get(id);
      if (!chip) return;
      const movedTo = found[0]?.renamedFrom === undefined ? undefined : found[0].path;
      const warning = warningOf(chip, found);
      if (movedTo !== chip.movedTo || warning !== chip.warning) {
        edit.put('chips', { ...chip, movedTo, warning });
      }
    }, RELAXED);
  }
}

function warningOf({ kind }: ChipRecord, found: { state: string }[]): string | undefined {
  const missing = found.filter(({ state }) => state === 'missing').length;
  if (missing === found.length) return 'No longer in the workspace';
  if (missing > 0) return `${formatCount(missing, 'file')} no longer in the workspace`;
  if (!found.some(({ state }) => state === 'changed')) return undefined;
  return kind === 'folder' ? 'Deleted or replaced since: files may be missing' : 'Changed since';
}
