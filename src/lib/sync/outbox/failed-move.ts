import type { Ledger } from '$lib/store/ledger';
import type { Edit } from '$lib/store/ledger-edit';
import type { OutboxRecord } from '$lib/store/records';
import { moveChips } from '../uploads/chip-records';
import { withoutMove } from './order';

/** For an entry that is cancelled or refused: if it was a move, later work goes to the old path. */
export function forgoMove(ledger: Ledger, edit: Edit, { operation, order }: OutboxRecord): void {
  if (operation.type !== 'move') return;
  const isLater = (row: { order: number }): boolean => row.order > order;
  const queue = [...ledger.rows('outbox').values()].filter(isLater);
  for (const entry of withoutMove(operation, queue)) edit.put('outbox', entry);
  const chips = [...ledger.rows('chips').values()].filter(isLater);
  moveChips(edit, chips, { path: operation.to, to: operation.path });
}
