import type { Catalogued } from './entry-table';
import type { Feed } from './feed';

/** A file that has not changed for this long is taken to be finished. */
export const REST_MS = 5000;
const WRITE_WHOLE_FILES = ['upload', 'user', 'http', 'restore', 'undo'];
/** What browsers, Office and sync programs call a file until it is whole, or while it is open. */
const UNFINISHED_NAME = /\.(crdownload|download|part|partial|tmp)$|(^|\/)(~\$|\.~lock\.)[^/]*$/i;

/** Whether a file looks finished, by its name, its last writer and its last change. */
export function isAtRest({ path, state }: Catalogued, feed: Feed): boolean {
  if (state.kind !== 'file' || UNFINISHED_NAME.test(path)) return false;
  const isAtomic = WRITE_WHOLE_FILES.includes(feed.lastAuthorAt(path) ?? '');
  return isAtomic || Math.abs(Date.now() - state.changedAt) >= REST_MS;
}
