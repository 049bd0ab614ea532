import { constants, existsSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { Check } from '#protocol/tools';
import { damageReport, indexPath } from '../../history/index-database';
import { inspect } from '../../storage/database';
import { isDamage, nodeDisk } from '../../storage/disk';
import { spaceAt } from '../../storage/free-space';
import type { Layout } from '../../storage/layout';
import { openSqlite } from '../../storage/sqlite';

export async function checkDisk({ workspace, state }: Layout): Promise<Check> {
  let least = { free: Infinity, usable: Infinity };
  // The two may be on different mounts.
  for (const folder of [workspace, state].map(nearestExisting)) {
    if (!(await isWritableFolder(folder))) {
      const detail = `${folder} is not a folder that this user can write to`;
      return { works: false, detail, fix: 'run as its owner, or choose another with --dir' };
    }
    const space = await spaceAt(nodeDisk, folder);
    if (space.usable < least.usable) least = space;
  }
  const { free, usable } = least;
  const detail = `${formatBytes(free)} free for ${dirname(state)}`;
  if (usable > 0) return { works: true, detail };
  return {
    works: false,
    detail: `${detail}. Uploads wait until more than ${formatBytes(free - usable)} is`,
    fix: 'empty the trash in the app, or make room on that disk',
  };
}

export function checkDatabase({ database }: Layout): Check {
  if (!existsSync(database)) return { works: true, detail: 'None yet: the first start makes it' };
  try {
    inspect(database);
    return { works: true, detail: `${database} is sound` };
  } catch (error) {
    return { works: false, detail: messageOf(error) };
  }
}

export function checkHistory(layout: Layout): Check {
  const path = indexPath(layout);
  if (existsSync(path) && !isSound(path)) {
    const detail = `${path} is damaged. The server sets it aside when it meets the damage`;
    return {
      works: false,
      detail,
      fix: 'stop the server and restore a backup, or go on without what it held',
    };
  }
  const damage = damageReport(layout);
  if (damage) return { works: false, detail: damage };
  return { works: true, detail: existsSync(path) ? `${path} is sound` : 'None yet' };
}

function isSound(path: string): boolean {
  const index = openSqlite(path, { readOnly: true });
  try {
    return index.pragma('quick_check(1)', { simple: true }) === 'ok';
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    index.close();
  }
}

/** The server makes what is missing, so the folder that counts is the deepest one there. */
function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

async function isWritableFolder(path: string): Promise<boolean> {
  try {
    await access(path, constants.W_OK | constants.X_OK);
    return (await stat(path)).isDirectory();
  } catch {
    return false;
  }
}
