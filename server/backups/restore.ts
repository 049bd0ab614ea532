import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { formatTime } from '#protocol/format';
import { moveIntoPlace } from '../storage/durable';
import { lockFolder } from '../storage/folder-lock';
import { layoutOf, type Layout } from '../storage/layout';
import type { Progress } from './file-copier';
import { markRestored } from './recovery';
import { unpack } from './unpack';

/** The files are now in `.agents/vfs`, or wherever the next start finds them. */
const FORGET_WORKSPACE = "DELETE FROM settings WHERE key = 'workspace-folder'";

/** Nothing changes until all is unpacked and checked. Gives the folder that an earlier `.agents` became. */
export async function restoreBackup(
  archive: string,
  layout: Layout,
  progress: Progress,
): Promise<string | undefined> {
  const { dir, workspace, isWorkspaceChosen } = layout;
  const agents = dirname(layout.state);
  fs.accessSync(archive, fs.constants.R_OK);
  if (isWorkspaceChosen && fs.existsSync(workspace) && fs.readdirSync(workspace).length > 0) {
    const advice = 'Choose an empty folder, or leave --workspace out';
    throw new HoldallError('conflict', `${workspace} is not empty. ${advice}`);
  }
  const unlock = fs.existsSync(layout.state) ? lockFolder(layout) : undefined;
  const draft = join(dir, '.agents.restoring');
  fs.rmSync(draft, { recursive: true, force: true });
  const firstMade = fs.mkdirSync(draft, { recursive: true, mode: 0o700 }) ?? draft;
  try {
    const { madeAt } = await unpack(archive, fs.realpathSync(draft), progress);
    const unpacked = layoutOf(draft);
    const notice = `Holdall was restored from the backup of ${formatTime(madeAt)}. What came after that is not here.`;
    markRestored(unpacked, unpacked.database, notice, FORGET_WORKSPACE);
    if (isWorkspaceChosen) {
      const exactly = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };
      fs.cpSync(unpacked.workspace, workspace, exactly);
      fs.rmSync(unpacked.workspace, { recursive: true });
    }
    // One sync of everything costs far less than one for each file.
    execFileSync('sync');
    const time = new Date().toISOString().replace(/[:.]/g, '-');
    const kept = fs.existsSync(agents) ? `${agents}.before-${time}` : undefined;
    if (kept) fs.renameSync(agents, kept);
    moveIntoPlace(dirname(unpacked.state), agents);
    fs.rmdirSync(draft);
    return kept;
  } catch (error) {
    fs.rmSync(firstMade, { recursive: true, force: true });
    throw error;
  } finally {
    unlock?.();
  }
}
