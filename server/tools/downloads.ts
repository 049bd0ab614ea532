import mime from 'mime';
import { hasCode } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { numberedName, safeName } from '#protocol/names';
import type { ByteSource } from '../workspace/disk/transfer';
import type { WorkspaceEntry } from '../workspace/entries';
import { childOf, parsePath, type WorkspacePath } from '../workspace/path';
import type { View } from '../projects/view';
import type { ToolCaller } from './tool';

const DOWNLOADS = parsePath('downloads');

/** A free name for a file from outside, which ends as its type does. */
export async function downloadPath(
  workspace: View,
  wanted: string,
  mediaType: string,
): Promise<WorkspacePath> {
  const extension = mediaType === 'application/octet-stream' ? null : mime.getExtension(mediaType);
  const hasOne = /^\.[a-z]/.test(extensionOf(wanted)) && !/\.(php|aspx?|jsp|cgi)$/.test(wanted);
  const name = safeName(hasOne || !extension ? wanted : `${wanted}.${extension}`);
  for (let nth = 1; ; nth++) {
    const path = childOf(DOWNLOADS, nth === 1 ? name : numberedName(name, nth));
    try {
      if (await workspace.stat(path)) continue;
      await workspace.assertNewName(path, 'file');
      return path;
    } catch (error) {
      if (!hasCode(error, 'name-taken')) throw error;
    }
  }
}

/** Whole or not at all, and never in another file's place. */
export function saveDownload(
  workspace: View,
  path: WorkspacePath,
  content: ByteSource,
  { runId }: ToolCaller,
): Promise<WorkspaceEntry> {
  return workspace.write(path, content, { kind: 'run', runId }, { version: null });
}
