// Runs in a process of its own, beside the server, so it may block.
import * as fs from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Writable } from 'node:stream';
import { HoldallError } from '#protocol/errors';
import { indexPath } from '../history/index-database';
import { inspect } from '../storage/database';
import { errnoOf } from '../storage/disk';
import { layoutOf, type Layout } from '../storage/layout';
import { copyDatabase } from '../storage/snapshot-files';
import { openSqlite } from '../storage/sqlite';
import { FORMAT, OPENING, type Opening } from './archive';
import { ArchiveWriter } from './archive-writer';
import { FileCopier, type Progress, type Source } from './file-copier';

/** A workspace that never holds still gets the last round's state, as after a crash. */
const MOST_ROUNDS = 8;
const LAST_RUN = 'SELECT max(position) FROM runs';
const CHOSEN_WORKSPACE = "SELECT value ->> 'location' FROM settings WHERE key = 'workspace-folder'";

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
  const scratch = scratchFolder(layout);
  try {
    const archive = new ArchiveWriter(out, (count) => (progress.bytes += count));
    const files = new FileCopier(archive, join(scratch, 'seen.db'), progress, ownFiles);
    const sources = sourcesOf(layout);
    const databases = [layout.database, indexPath(layout)].filter((path) => fs.existsSync(path));
    await archive.addText(OPENING, JSON.stringify(opening));
    await files.catchUp(sources);
    for (let round = 1; round <= MOST_ROUNDS; round++) {
      const lastRun = query(layout, LAST_RUN);
      for (const path of databases) copyDatabase(path, join(scratch, basename(path)));
      const isCalm = await files.catchUp(sources);
      if (isCalm) await files.dropRemoved();
      if (isCalm && lastRun === query(layout, LAST_RUN)) break;
    }
    for (const path of databases) {
      await files.copy(join(scratch, basename(path)), relative(layout.dir, path));
    }
    await archive.finish();
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function query({ database: path }: Layout, sql: string): unknown {
  const database = openSqlite(path, { readOnly: true });
  try {
    return database.prepare(sql).pluck().get();
  } finally {
    database.close();
  }
}

/** Indexes, caches, the toolkit and unfinished uploads are made or sent again. */
function sourcesOf(layout: Layout): Source[] {
  const { dir, skills, mcpServers, trash, checkpoints, state } = layout;
  const workspace = (query(layout, CHOSEN_WORKSPACE) as string | null) ?? layout.workspace;
  if (!fs.existsSync(workspace)) {
    throw new HoldallError('not-found', `The workspace ${workspace} is missing. Connect its disk`);
  }
  const copies = ['copies', 'blocks'].map((name) => join(checkpoints, name));
  const others = [skills, mcpServers, trash, ...copies, join(state, 'ocr')];
  return [
    [workspace, relative(dir, layoutOf(dir).workspace)],
    ...others.map((path): Source => [path, relative(dir, path)]),
  ];
}

/** Named after its process, so that the next backup can clear up after one that was killed. */
function scratchFolder({ state }: Layout): string {
  for (const name of fs.readdirSync(state)) {
    const pid = Number(/^backup-(\d+)$/.exec(name)?.[1]);
    if (pid && !isAlive(pid)) fs.rmSync(join(state, name), { recursive: true, force: true });
  }
  const folder = join(state, `backup-${process.pid}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function isAlive(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
