import { hasCode } from '#protocol/errors';
import type { Found as FoundEntry } from '#protocol/files';
import { safeName } from '#protocol/names';
import { joinPath } from '#protocol/paths';
import { api } from '$lib/session/api';
import type { Store } from '$lib/store/store';
import { readFolder } from '$lib/store/workspace-folders';
import type { Picked } from '$lib/sync/view';

/** Past this a slow link is not waited for, as nothing is saved until the question is settled. */
const PATIENCE_MS = 1500;

/** The dropped folders whose names folders in `into` have already. Offline, as last seen. */
export async function existingFolders(
  picked: Picked[],
  into: string,
  store: Store,
): Promise<string[]> {
  const inFolders = picked.filter(
    ({ path, file, unreadId }) => !(file ?? unreadId) || path.includes('/'),
  );
  const names = [...new Set(inFolders.map(({ path }) => path.split('/')[0] ?? ''))].map(safeName);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const exists = async (name: string): Promise<boolean> => {
    const path = joinPath(into, name);
    try {
      const url = `/api/workspace/entry?path=${encodeURIComponent(path)}`;
      const { entry } = await api<FoundEntry>(url, { signal });
      return entry.kind === 'folder' && entry.path === path;
    } catch (error) {
      if (hasCode(error, 'not-found')) return false;
      const seen = await readFolder(store, into).catch(() => undefined);
      return !!seen?.some((entry) => entry.name === name && entry.kind === 'folder');
    }
  };
  const answers = await Promise.all(names.map(exists));
  return names.filter((_, at) => answers[at]);
}
