import {
  createWriteStream,
  existsSync,
  openSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import { lastBackupMark, SOME_LEFT_OUT, writeBackup } from '../backups/backup';
import type { Progress } from '../backups/file-copier';
import { restoreBackup } from '../backups/restore';
import type { Config } from '../config';
import { errnoOf } from '../storage/disk';
import { moveIntoPlace } from '../storage/durable';
import { layoutOf } from '../storage/layout';

/** The archive gets its name only once it is whole. With `-`, it goes to the standard output. */
export async function backUp({ dir, workspace, file }: Config): Promise<void> {
  const layout = layoutOf(dir, workspace);
  const { leftOut, ...total } = await withProgress(async (progress) => {
    if (file === '-') return writeBackup(layout, process.stdout, progress);
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
      throw new HoldallError(
        'not-a-file',
        `${file} is a folder or a device. Name the file to make`,
      );
    }
    if (!existsSync(dirname(file))) {
      throw new HoldallError('not-found', `There is no folder ${dirname(file)} to save it in`);
    }
    const target = join(realpathSync(dirname(file)), basename(file));
    const draft = `${target}.part`;
    rmSync(draft, { force: true });
    try {
      const out = createWriteStream(draft, { fd: openSync(draft, 'wx', 0o600) });
      await writeBackup(layout, out, progress, [draft, target]);
      moveIntoPlace(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  });
  writeFileSync(lastBackupMark(layout), [...leftOut].join('\n'));
  for (const path of leftOut) console.error(`holdall: left out, as it cannot be read: ${path}`);
  if (leftOut.size > 0) process.exitCode = SOME_LEFT_OUT;
  if (file !== '-') console.log(`Saved ${inWords(total)} in ${file}`);
}

export async function restore({ dir, workspace, file }: Config): Promise<void> {
  let kept: string | undefined;
  const total = await withProgress(async (progress) => {
    kept = await restoreBackup(file, layoutOf(dir, workspace), progress);
  });
  console.log(`Restored ${inWords(total)} in ${dir}`);
  if (kept) console.log(`What was there before is in ${kept}. Delete it once all is well`);
}

/** On one line of a terminal, and on a new line now and then anywhere else. */
async function withProgress(work: (progress: Progress) => Promise<void>): Promise<Progress> {
  const progress = { files: 0, bytes: 0, leftOut: new Set<string>() };
  const { isTTY } = process.stderr;
  const show = (): boolean => process.stderr.write(`${inWords(progress)}${isTTY ? '\r' : '\n'}`);
  const timer = setInterval(show, isTTY ? 200 : 2000);
  try {
    await work(progress);
    return progress;
  } catch (cause) {
    if (!['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(errnoOf(cause) ?? '')) throw cause;
    throw new HoldallError('disk-full', 'The disk is full, so nothing was changed', { cause });
  } finally {
    clearInterval(timer);
  }
}

function inWords({ files, bytes }: Omit<Progress, 'leftOut'>): string {
  return `${formatCount(files, 'file')}, ${formatBytes(bytes)}`;
}
