import type { OfficeKind } from '#protocol/office-files';
import type { Pages } from './pages';
import type { Source } from './renderer';

export async function openPages(kind: 'word' | 'deck', source: Source): Promise<Pages> {
  const { open } = await (kind === 'word' ? import('./word') : import('./deck'));
  return open(source);
}

/** Opens a file unseen, so that the service worker keeps just the code and fonts that it needs. */
export async function fetchRenderer(kind: OfficeKind, bytes: ArrayBuffer): Promise<void> {
  if (kind === 'workbook') (await (await import('./workbook')).open(bytes)).destroy();
  else (await openPages(kind, bytes)).close();
}
