import { HoldallError } from '#protocol/errors';
import type { TextContent } from '#protocol/files';
import { LIMITS } from '#protocol/limits';
import { readAt, withFile } from '../../storage/durable';
import { versionOf } from '../entries';
import type { WorkspacePath } from '../path';
import type { WorkspaceReader } from '../reader';
import { decodeText, detectFileEncoding, type TextEncoding } from './text-encoding';

export interface FileStart {
  bytes: Buffer;
  version: string;
  size: number;
  /** Of the whole file. Absent if it is not text. */
  encoding?: TextEncoding;
}

/** The version is taken first, so an edit that lands during the read shows as a conflict. */
export async function readStart(
  workspace: WorkspaceReader,
  path: WorkspacePath,
  limit: number,
  namedEncoding?: string,
): Promise<FileStart> {
  return withFile(workspace.open(path), async (file) => {
    const stats = await file.stat();
    const bytes = await readAt(file, 0, Math.min(limit, stats.size));
    const encoding = await detectFileEncoding(file, namedEncoding);
    return { bytes, version: versionOf(stats), size: stats.size, encoding };
  });
}

export async function readText(
  workspace: WorkspaceReader,
  path: WorkspacePath,
  named?: string,
): Promise<TextContent> {
  const { bytes, encoding, ...file } = await readStart(workspace, path, LIMITS.textBytes, named);
  if (!encoding) throw new HoldallError('unreadable', `${path} is not a text file`);
  const truncated = file.size > bytes.length;
  const text = decodeText(bytes, encoding, { cut: truncated });
  return { ...file, text, encoding: encoding.name, truncated };
}
