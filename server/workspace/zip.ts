import { addAbortSignal, PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { hasCode } from '#protocol/errors';
import { GiB } from '#protocol/limits';
import type { ReadableFile } from '../storage/durable';
import type { WorkspaceEntry } from './entries';
import type { WorkspaceReader } from './reader';
import { chunksOf } from './disk/transfer';

const COMPRESSED_ALREADY =
  /\.(7z|avif|bz2|docx|gif|gz|heic|jpe?g|m4a|mkv|mov|mp[34]|png|pptx|web[mp]|xlsx|xz|zip|zst)$/i;

/** Without `content` or `text` it is a folder. */
export interface ZipEntry {
  name: string;
  mtime?: Date;
  text?: string;
  content?: { file: ReadableFile; size: number; mode: number };
}

/** Streams a folder under the name `top`. A note beside it lists what a zip cannot hold. */
export function zipFolder(
  workspace: WorkspaceReader,
  folder: WorkspaceEntry,
  top: string,
): Readable {
  async function* entries(): AsyncGenerator<ZipEntry> {
    const leftOut: string[] = [];
    yield { name: top };
    for await (const entry of workspace.walk(folder.path)) {
      const name = `${top}/${entry.path.slice(folder.path.length).replace(/^\//, '')}`;
      if (entry.kind === 'folder' && !entry.isLink)
        yield { name, mtime: new Date(entry.modifiedAt) };
      else if (entry.kind !== 'file') leftOut.push(`${name}: ${whyLeftOut(entry)}`);
      const file = entry.kind === 'file' && (await workspace.open(entry.path).catch(ifVanished));
      if (!file) continue;
      try {
        const { size, mtime, mode } = await file.stat();
        yield { name, mtime, content: { file, size, mode } };
      } finally {
        await file.close();
      }
    }
    if (leftOut.length > 0)
      yield { name: `${top} - left out.txt`, text: `${leftOut.join('\n')}\n` };
  }
  return zipOf(entries());
}

/** Asks for the next entry only once the reader has taken the last, whose file can then be closed. */
export function zipOf(entries: AsyncIterable<ZipEntry>): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  const abandoned = new AbortController();
  output.once('close', () => abandoned.abort());
  zip.on('error', (error: Error) => output.destroy(error));

  const addAll = async (): Promise<void> => {
    for await (const entry of entries) {
      abandoned.signal.throwIfAborted();
      await add(zip, entry, abandoned.signal);
    }
    zip.end();
  };
  addAll().catch((error: Error) => output.destroy(error));
  return output;
}

async function add(zip: ZipFile, entry: ZipEntry, signal: AbortSignal): Promise<void> {
  const { mtime = new Date(), content } = entry;
  const name = portable(entry.name);
  if (entry.text) return zip.addBuffer(Buffer.from(entry.text), name, { mtime });
  if (!content) return zip.addEmptyDirectory(name, { mtime });
  const { file, size, mode } = content;
  const bytes = Readable.from(chunksOf(file, 0, size), { objectMode: false });
  const compress = !COMPRESSED_ALREADY.test(name);
  zip.addReadStream(bytes, name, { mtime, mode, compress, forceZip64Format: size > 3 * GiB });
  await finished(addAbortSignal(signal, bytes));
}

function whyLeftOut({ kind, isLink }: WorkspaceEntry): string {
  if (kind === 'folder') return 'a link to a folder';
  return isLink ? 'a link to no file in the workspace' : 'a pipe, socket or device';
}

function ifVanished(error: unknown): undefined {
  if (hasCode(error, 'not-found')) return undefined;
  throw error;
}

/** Some programs that unzip take these for a separator and a drive, and would leave the folder. */
function portable(name: string): string {
  return name.replaceAll('\\', '_').replace(/^([a-z]):/i, '$1_');
}
