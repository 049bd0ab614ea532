// Runs in a process of its own, beside the server, so it may block.
import * as fs from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Writable } from 'node:stream';
import { HoldallError } from '#protocol/errors';
import { indexPath } from '../history/index-database';
import { inspect } from '../storage/database';
import { layoutOf, type Layout } from '../storage/layout';
import { orElse } from '../storage/processes';
import { copyDatabase } from '../storage/snapshot-files';
import { openSqlite } from '../storage/sqlite';
import { missing, type Chosen } from '../workspace/disk/root-folder';
import { versionOf } from '../workspace/entries';
import { FORMAT, OPENING, type Opening } from './archive';
import { ArchiveWriter } from './archive-writer';
import { FileCopier, type Progress, type Source } from './file-copier';

/** The exit code for an archive that is whole, but lacks files that could not be read. */
export const SOME_LEFT_OUT = 2;
/** A workspace that never holds still gets the last round's state, as after a crash. */
const MOST_ROUNDS = 8;
const LAST_RUN = 'SELECT max(position) FROM runs';
const CHOSEN_WORKSPACE = "SELECT value FROM settings WHERE key = 'workspace-folder'";
const TOP_NAMES = "SELECT name FROM catalogue WHERE folder = ''";

/** Its time is that of the last backup, and it lists what that could not read. */
export function lastBackupMark({ state }: Layout): string {
  return join(state, 'last-backup');
}

/**
 * Writes the files, then the databases, then whatever changed meanwhile. So the files are never
 * behind the databases. They are ahead only by work that the databases know to be under way:
 * if a run began or something moved during the last look, there is another round.
 */
export async function writeBackup(
  layout: Layout,
  out: Writable,
  progress: Progress,
  ownFiles: string[] = [],
): Promise<void> {
  if (!fs.existsSync(layout.database)) {
    const message = `Holdall has never run on ${layout.dir}. Give the server's folder with --dir`;
    throw new HoldallError('not-found', message);
  }
  const opening: Opening = {
    format: FORMAT,
    database: inspect(layout.database),
    madeAt: Date.now(),
  };
  clearScratch(layout);
  const scratch = join(layout.state, `backup-${process.pid}`);
  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  try {
    const archive = new ArchiveWriter(out, (count) => (progress.bytes += count));
    const files = new FileCopier(archive, join(scratch, 'seen.db'), progress, ownFiles);
    const databases = [layout.database, indexPath(layout)].filter((path) => fs.existsSync(path));
    await archive.addText(OPENING, JSON.stringify(opening));
    await files.catchUp(sourcesOf(layout));
    for (let round = 1; round <= MOST_ROUNDS; round++) {
      const [lastRun] = query(layout, LAST_RUN);
      for (const path of databases) copyDatabase(path, join(scratch, basename(path)));
      const isCalm = await files.catchUp(sourcesOf(layout));
      if (isCalm) await files.dropRemoved();
      if (isCalm && lastRun === query(layout, LAST_RUN)[0]) break;
    }
    for (const path of databases) {
      await files.copy(join(scratch, basename(path)), relative(layout.dir, path));
    }
    await archive.finish();
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function query<T>({ database: path }: Layout, sql: string): T[] {
  const database = openSqlite(path, { readOnly: true });
  try {
    return database.prepare<[], T>(sql).pluck().all();
  } finally {
    database.close();
  }
}

/** Indexes, caches, the toolkit and unfinished uploads are made or sent again. */
function sourcesOf(layout: Layout): Source[] {
  const { dir, skills, mcpServers, trash, checkpoints, state } = layout;
  const workspace = workspaceOf(layout);
  const copies = ['copies', 'blocks'].map((name) => join(checkpoints, name));
  const others = [skills, mcpServers, trash, ...copies, join(state, 'ocr')];
  return [
    [workspace, relative(dir, layoutOf(dir).workspace)],
    ...others.map((path): Source => [path, relative(dir, path)]),
  ];
}

/** A disk that is not mounted leaves an empty folder, whose archive would replace a good one. */
function workspaceOf(layout: Layout): string {
  const chosen = JSON.parse(query<string>(layout, CHOSEN_WORKSPACE)[0] ?? 'null') as Chosen | null;
  const location = chosen?.location ?? layout.workspace;
  const stats = fs.statSync(location, { throwIfNoEntry: false });
  const isAnother = stats && chosen && versionOf(stats) !== chosen.version;
  const names = isAnother ? query<string>(layout, TOP_NAMES) : [];
  const isThere = (name: string): boolean => fs.existsSync(join(location, name));
  if (stats && (names.length === 0 || names.some(isThere))) return location;
  throw new HoldallError('not-found', missing(location));
}

/** A backup that was killed leaves copies of the databases, in a folder named after its process. */
export function clearScratch({ state }: Layout): void {
  for (const name of fs.readdirSync(state)) {
    const pid = Number(/^backup-(\d+)$/.exec(name)?.[1]);
    const isAlive = (): boolean => pid !== process.pid && orElse(() => process.kill(pid, 0), false);
    if (pid && !isAlive()) fs.rmSync(join(state, name), { recursive: true, force: true });
  }
}
