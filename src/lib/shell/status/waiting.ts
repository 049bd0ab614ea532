import type { Chip, Reachability, SyncView } from '$lib/sync/view';
import { unfinishedChips } from '$lib/sync/view-queries';

export const REACHABILITY_LABELS: Record<Reachability, string> = {
  connecting: 'Connecting',
  online: 'Online',
  offline: 'Offline',
  unreachable: 'Server unreachable',
  'signed-out': 'Signed out',
};

/** Unfinished chips that wait on their own, and not as part of a queued message or for a tap. */
export function looseChips(view: SyncView): Chip[] {
  return unfinishedChips(view).filter((chip) => chip.place.in !== 'outbox' && !chip.held);
}

/** `stuck` things need a decision from the user. The others go by themselves. */
export function countWaiting(view: SyncView): { waiting: number; stuck: number } {
  const states = [...view.outbox, ...looseChips(view)].map(({ state }) => state);
  const stuck = states.filter((state) => state === 'refused' || state === 'error').length;
  return { waiting: states.length - stuck, stuck };
}
