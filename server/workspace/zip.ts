import type { FileHandle } from 'node:fs/promises';
import { addAbortSignal, PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { hasCode } from '#protocol/errors';
import { GiB } from '#protocol/limits';
import type { WorkspaceEntry } from './entries';
import type { WorkspaceReader } from './reader';
import { chunksOf } from './disk/transfer';

const COMPRESSED_ALREADY =
  /\.(7z|avif|bz2|docx|gif|gz|heic|jpe?g|m4a|mkv|mov|mp[34]|png|pptx|web[mp]|xlsx|xz|zip|zst)$/i;

/** Streams a folder under the name `top`, reading one file at a time as the reader takes it. */
export function zipFolder(
  workspace: WorkspaceReader,
  folder: WorkspaceEntry,
  top: string,
): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  const abandoned = new AbortController();
  output.once('close', () => abandoned.abort());
  zip.on('error', (error: Error) => output.destroy(error));

  const addAll = async (): Promise<void> => {
    zip.addEmptyDirectory(portable(top));
    for await (const entry of workspace.walk(folder.path)) {
      abandoned.signal.throwIfAborted();
      const name = portable(`${top}/${entry.path.slice(folder.path.length).replace(/^\//, '')}`);
      if (entry.kind === 'folder' && !entry.isLink) {
        zip.addEmptyDirectory(name, { mtime: new Date(entry.modifiedAt) });
      } else if (entry.kind === 'file') {
        const file = await workspace.open(entry.path).catch(ifVanished);
        if (file) await addFile(zip, file, name, abandoned.signal).finally(() => file.close());
      }
    }
    zip.end();
  };
  addAll().catch((error: Error) => output.destroy(error));
  return output;
}

async function addFile(
  zip: ZipFile,
  file: FileHandle,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  const { size, mtime, mode } = await file.stat();
  const content = Readable.from(chunksOf(file, 0, size), { objectMode: false });
  const compress = !COMPRESSED_ALREADY.test(name);
  zip.addReadStream(content, name, { mtime, mode, compress, forceZip64Format: size > 3 * GiB });
  await finished(addAbortSignal(signal, content));
}

function ifVanished(error: unknown): undefined {
  if (hasCode(error, 'not-found')) return undefined;
  throw error;
}

/** Some programs that unzip take these for a separator and a drive, and would leave the folder. */
function portable(name: string): string {
  return name.replaceAll('\\', '_').replace(/^([a-z]):/i, '$1_');
}
