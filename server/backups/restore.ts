import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { formatTime } from '#protocol/format';
import { moveIntoPlace } from '../storage/durable';
import { lockFolder } from '../storage/folder-lock';
import { layoutOf, type Layout } from '../storage/layout';
import { Settings } from '../storage/settings';
import { timeInName } from '../storage/sqlite';
import { chosenFolder } from '../workspace/disk/root-folder';
import type { Progress } from './file-copier';
import { markRestored } from './recovery';
import { unpack } from './unpack';

/** Nothing changes until all is unpacked and checked. Gives the folder that an earlier `.agents` became. */
export async function restoreBackup(
  archive: string,
  layout: Layout,
  progress: Progress,
): Promise<string | undefined> {
  const { dir, workspace, isWorkspaceChosen } = layout;
  const agents = dirname(layout.state);
  if (fs.statSync(archive, { throwIfNoEntry: false })?.isDirectory() !== false) {
    throw new HoldallError('not-found', `There is no file ${archive}. Nothing was restored`);
  }
  if (isWorkspaceChosen && fs.existsSync(workspace) && fs.readdirSync(workspace).length > 0) {
    const advice = 'Choose an empty folder, or leave --workspace out';
    throw new HoldallError('conflict', `${workspace} is not empty. ${advice}`);
  }
  const unlock = fs.existsSync(layout.state) ? lockFolder(layout) : undefined;
  const draft = join(dir, '.agents.restoring');
  removeTree(draft);
  const firstMade = fs.mkdirSync(draft, { recursive: true, mode: 0o700 }) ?? draft;
  try {
    const { madeAt } = await unpack(archive, fs.realpathSync(draft), progress);
    const unpacked = layoutOf(draft);
    const notice = `Holdall was restored from the backup of ${formatTime(madeAt)}. What came after that is not here.`;
    markRestored(unpacked, unpacked.database, notice, (database) =>
      // A start without `--workspace` is then refused, and not taken for an emptied folder.
      chosenFolder(new Settings(database)).set(
        isWorkspaceChosen ? { location: workspace, version: '' } : null,
      ),
    );
    if (isWorkspaceChosen) {
      copyInto(workspace, unpacked.workspace);
      removeTree(unpacked.workspace);
    }
    // One sync of everything costs far less than one for each file.
    execFileSync('sync');
    const kept = fs.existsSync(agents) ? `${agents}.before-${timeInName()}` : undefined;
    if (kept) fs.renameSync(agents, kept);
    moveIntoPlace(dirname(unpacked.state), agents);
    fs.rmdirSync(draft);
    return kept;
  } catch (error) {
    removeTree(firstMade);
    throw error;
  } finally {
    unlock?.();
  }
}

/** All or nothing, into an empty folder. Node's own copy fails on names that are not UTF-8. */
function copyInto(to: string, from: string): void {
  fs.mkdirSync(to, { recursive: true });
  const names = new Set(fs.readdirSync(from));
  const { status, stderr } = spawnSync('cp', ['-a', `${from}/.`, to], { encoding: 'utf8' });
  if (status === 0) return;
  for (const name of fs.readdirSync(to)) if (names.has(name)) removeTree(join(to, name));
  const [cause] = stderr.split('\n');
  throw new HoldallError(
    'io-failed',
    `The files could not be put in ${to}, so nothing was changed (${cause})`,
  );
}

/** Also where it holds read-only folders. */
function removeTree(path: string): void {
  if (fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
    spawnSync('chmod', ['-R', 'u+rwX', path]);
  fs.rmSync(path, { recursive: true, force: true });
}
