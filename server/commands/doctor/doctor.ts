import { constants, existsSync } from 'node:fs';
import { access, mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { styleText } from 'node:util';
import { messageOf } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { Check, ToolStatus } from '#protocol/tools';
import { checkedLayout } from '../../chosen-workspace';
import type { Config } from '../../config';
import { damageReport, indexPath } from '../../history/index-database';
import { checkTools } from '../../sandbox/status';
import { inspect } from '../../storage/database';
import { isDamage, nodeDisk } from '../../storage/disk';
import { spaceAt } from '../../storage/free-space';
import { layoutOf, type Layout } from '../../storage/layout';
import { openSqlite } from '../../storage/sqlite';
import { checkHttps } from './https';

/** Says what a server with these flags would find. It may run beside that server. */
export async function runDoctor(config: Config): Promise<void> {
  const layout = checkedLayout(config);
  const disk = await checkDisk(layout);
  const isInUse = disk.works && existsSync(layout.state);
  const [tools, https] = await Promise.all([
    isInUse ? checkTools(layout, config.tools) : checkToolsElsewhere(config),
    checkHttps(config),
  ]);
  const checks = {
    Sandbox: tools.sandbox,
    Python: tools.python,
    Limits: { works: true, detail: tools.limits } satisfies Check,
    Disk: disk,
    Database: checkDatabase(layout),
    History: checkHistory(layout),
    HTTPS: https,
  };
  for (const [name, check] of Object.entries(checks)) console.log(describe(name, check));
  if (Object.values(checks).some(({ works }) => !works)) process.exitCode = 1;
}

/** The probes make folders, which should not be left wherever the command was typed. */
async function checkToolsElsewhere({ tools }: Config): Promise<ToolStatus> {
  const scratch = await mkdtemp(join(tmpdir(), 'holdall-doctor-'));
  try {
    return await checkTools(layoutOf(scratch), tools);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function describe(name: string, check: Check): string {
  const verdict = check.works ? styleText('green', 'ok  ') : styleText('red', 'FAIL');
  const line = `${verdict} ${name.padEnd(9)} ${check.detail}`;
  return check.works || !check.fix ? line : `${line}\n${' '.repeat(15)}To fix it: ${check.fix}`;
}

async function checkDisk({ workspace, state }: Layout): Promise<Check> {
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

function checkDatabase({ database }: Layout): Check {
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
