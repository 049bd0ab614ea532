import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Logger } from 'pino';
import { hasCode } from '#protocol/errors';
import { formatTime } from '#protocol/format';
import { RoutineTable } from '../routines/routine-table';
import { nextTimes } from '../routines/when';
import { inspect, openDatabase } from '../storage/database';
import { moveIntoPlace } from '../storage/durable';
import type { Layout } from '../storage/layout';
import { orElse } from '../storage/processes';
import { lastRestore } from '../storage/restored';
import { Settings } from '../storage/settings';
import { snapshotsOf } from '../storage/snapshot-files';
import { setAside, type Database } from '../storage/sqlite';

/** Opens the database. In place of one that is damaged or gone, it takes the last good snapshot. */
export function openOrRecover(layout: Layout, log: Logger): Database {
  const path = layout.database;
  let damage: Error | undefined;
  try {
    if (existsSync(path) || !existsSync(layout.checkpoints)) return openDatabase(path);
  } catch (error) {
    if (!hasCode(error, 'database-damaged')) throw error;
    damage = error;
  }
  const good = snapshotsOf(path).find((each) => orElse(() => inspect(each.path) > 0, false));
  if (!good && damage) throw damage;

  const lost = good
    ? `Chats, settings and sign-ins from ${formatTime(good.at)} to ${formatTime(Date.now())} are missing.`
    : 'Earlier chats, settings and sign-ins are missing.';
  const draft = `${path}.recovered`;
  for (const suffix of ['', '-wal', '-shm']) rmSync(draft + suffix, { force: true });
  if (good) copyFileSync(good.path, draft);
  else if (existsSync(`${path}-wal`)) return openDatabase(path);
  const kept = setAside(path);
  const what = existsSync(kept) ? `was damaged, and is kept as ${basename(kept)}` : 'was gone';
  const rest = 'Your files are as they were. Any routine that watches a folder is paused.';
  const notice = `The server's database ${what}. ${lost} ${rest}`;
  markRestored(layout, draft, notice, holdRoutines);
  moveIntoPlace(draft, path);
  // Not the error itself, whose advice to start afresh would now cost what was recovered.
  log.error({ finding: damage?.cause }, notice);
  return openDatabase(path);
}

/** The files hold the results of runs that the snapshot knows nothing of, which must not be redone. */
function holdRoutines(database: Database): void {
  const table = new RoutineTable(database);
  const problem =
    'Its latest runs were lost with the database, so it may have done the waiting files already.';
  for (const { id, when, paused } of table.all()) {
    if (!('folder' in when)) table.change(id, { dueAt: nextTimes(when, Date.now(), 1)[0] });
    else if (!paused) table.change(id, { paused: true, problem });
  }
}

/** Tells the apps, and whatever followed the later database, to start over. */
export function markRestored(
  layout: Layout,
  path: string,
  notice: string,
  amend: (database: Database) => void,
): void {
  rmSync(join(layout.state, 'search'), { recursive: true, force: true });
  const database = openDatabase(path);
  lastRestore(new Settings(database)).set({ at: Date.now(), notice, hasStrays: true });
  amend(database);
  // The file is about to be renamed, so all of it must be out of the log.
  database.exec('PRAGMA journal_mode = DELETE');
  database.close();
}
