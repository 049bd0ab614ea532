// Copies of a database, in a folder beside it. Each is whole and has passed a full read.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { moveIntoPlace } from './durable';
import { openSqlite } from './sqlite';

export interface Snapshot {
  path: string;
  at: number;
}

export function snapshotFolder(database: string): string {
  return join(dirname(database), 'snapshots');
}

/** Newest first. */
export function snapshotsOf(database: string): Snapshot[] {
  const folder = snapshotFolder(database);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.db'))
    .map((name) => ({ path: join(folder, name), at: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.at - a.at);
}

/** As of one commit, while others write. It fails on a damaged page, and leaves out what was deleted. */
export function copyDatabase(from: string, to: string): void {
  const draft = `${to}.new`;
  const removeDraft = (): void => {
    for (const path of [draft, `${draft}-journal`]) rmSync(path, { force: true });
  };
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  removeDraft();
  const source = openSqlite(from, { readOnly: true });
  try {
    source.exec(`VACUUM INTO '${draft.replaceAll("'", "''")}'`);
    moveIntoPlace(draft, to);
  } finally {
    source.close();
    removeDraft();
  }
}
