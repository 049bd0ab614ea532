import type { FileHandle } from 'node:fs/promises';
import { HoldallError } from '#protocol/errors';
import type { TextContent } from '#protocol/files';
import { LIMITS } from '#protocol/limits';
import { readAt } from '../../storage/durable';
import { versionOf } from '../entries';
import type { WorkspacePath } from '../path';
import type { WorkspaceReader } from '../reader';
import { decodeText, detectFileEncoding } from './text-encoding';

export interface FileStart {
  bytes: Buffer;
  version: string;
  size: number;
}

export async function readStart(
  workspace: WorkspaceReader,
  path: WorkspacePath,
  limit: number,
): Promise<FileStart> {
  const file = await workspace.open(path);
  return startOf(file, limit).finally(() => file.close());
}

export async function readText(
  workspace: WorkspaceReader,
  path: WorkspacePath,
  namedEncoding?: string,
): Promise<TextContent> {
  const file = await workspace.open(path);
  try {
    const { bytes, version, size } = await startOf(file, LIMITS.textBytes);
    const encoding = await detectFileEncoding(file, namedEncoding);
    if (!encoding) throw new HoldallError('unreadable', `${path} is not a text file`);
    const truncated = size > bytes.length;
    const text = decodeText(bytes, encoding, { cut: truncated });
    return { text, encoding: encoding.name, version, size, truncated };
  } finally {
    await file.close();
  }
}

/** The version is taken first, so an edit that lands during the read shows as a conflict. */
async function startOf(file: FileHandle, limit: number): Promise<FileStart> {
  const stats = await file.stat();
  const bytes = await readAt(file, 0, Math.min(limit, stats.size));
  return { bytes, version: versionOf(stats), size: stats.size };
}
