import { api } from '$lib/session/api';
import type { SyncCommands } from '$lib/sync/view';

/** The code of a sign-in link. It is in the fragment, which no proxy or server log ever sees. */
export function codeInLink(link: string): string | undefined {
  const [, fragment = ''] = link.split('#');
  // `HOLDALL_TOKEN` may hold a "+", which a query would read as a space.
  return new URLSearchParams(fragment.replaceAll('+', '%2B')).get('token') ?? undefined;
}

/** Trades a link's code or a typed one for this device's cookie. */
export async function signIn(code: string, commands: SyncCommands): Promise<void> {
  await api('/api/session', { body: { code } });
  await commands.reconnect();
}
