// Commands' $TMPDIR. They can put links there, so it is entered as the workspace is (S2).
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '#protocol/paths';
import { nodeDisk } from '../storage/disk';
import { Confinement } from '../workspace/disk/confinement';
import { outsideWorkspace, parsePath, type WorkspacePath } from '../workspace/path';
import { failingAt } from '../workspace/reader';
import type { Host } from './host';

const FOLDER = 'tmp';

/** The path below the scratch folder, if `text` names something in $TMPDIR, spelled out or not. */
export function temporaryPathOf({ scratch }: Host, text: string): WorkspacePath | undefined {
  const folder = join(scratch, FOLDER);
  const path = text.replace(/^\$(TMPDIR|\{TMPDIR\})(?=\/|$)/, () => folder);
  return isWithin(path, folder) ? parsePath(path, scratch) : undefined;
}

export async function openTemporary({ scratch }: Host, path: WorkspacePath): Promise<FileHandle> {
  const failed = failingAt(`$TMPDIR${path.slice(FOLDER.length)}`);
  // Rooted one level up, since a command can replace $TMPDIR itself with a link.
  const root = new Confinement(nodeDisk, scratch);
  const real = await root.resolve(path).catch(failed);
  if (!isWithin(real, FOLDER)) throw outsideWorkspace();
  return root.atName(real, (folder, name) => folder.openFile(name)).catch(failed);
}
