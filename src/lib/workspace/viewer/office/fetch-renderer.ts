import type { OfficeKind } from '#protocol/office-files';
import { openPages } from './pages';

/** Opens a file unseen, so that the service worker keeps just the code and fonts that it needs. */
export async function fetchRenderer(kind: OfficeKind, bytes: ArrayBuffer): Promise<void> {
  if (kind === 'workbook') (await (await import('./workbook')).open(bytes)).destroy();
  else (await openPages(kind, bytes)).close();
}
