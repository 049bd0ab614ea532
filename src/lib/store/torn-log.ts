import { deleteDB, openDB } from 'idb';

const SCRATCH = 'holdall-scratch';

/**
 * Chromium keeps a site's IndexedDB in LevelDB, whose log a kill can leave with half a record. Some
 * versions go on writing after that half, take the result for damage at the start after next, and
 * delete everything (U2). Deleting any database makes LevelDB begin a new log. It never fails.
 */
export async function leaveTornLog(): Promise<void> {
  try {
    (await openDB(SCRATCH)).close();
    await deleteDB(SCRATCH);
  } catch {
    // Storage is refused, which the app's own database will report.
  }
}
