import type { Reachability, SyncView } from '$lib/sync/view';

const AWAITED: Record<Reachability, string | undefined> = {
  online: undefined,
  connecting: undefined,
  offline: 'the server is back',
  unreachable: 'the server is back',
  'signed-out': 'you sign in',
};

/** What ends a sentence such as "Sends when…". Nothing unless the server is known to be out of reach. */
export function awaitedEvent({ reachability }: SyncView): string | undefined {
  return AWAITED[reachability];
}
