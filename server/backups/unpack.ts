import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { HoldallError, messageOf } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import { errnoOf } from '../storage/disk';
import { MIGRATIONS } from '../storage/migrations';
import { fromDisk, toDisk } from '../workspace/disk/raw-names';
import { addToSum, CLOSING, FORMAT, OPENING, REMOVED, type Entry, type Opening } from './archive';
import type { Progress } from './file-copier';

/** Unpacks into the empty folder `root`, and throws unless the archive is whole and as it was made. */
export async function unpack(archive: string, root: string, progress: Progress): Promise<Opening> {
  const refusal = (why: string): HoldallError =>
    new HoldallError('unreadable', `${archive} ${why}. Nothing was restored`);
  const tar = extract();
  const reading = pipeline(fs.createReadStream(archive), createGunzip(), tar as never);
  reading.catch(() => undefined);
  const sum = createHash('sha256');
  const lockedFolders = new Map<string, number>();
  let opening: Opening | undefined;
  let isWhole = false;
  try {
    for await (const source of tar) {
      const entry = { ...source.header, name: source.header.name.replace(/\/$/, '') };
      const expected = entry.name === CLOSING ? sum.copy().digest('hex') : undefined;
      addToSum(sum, entry);
      const content = (async function* () {
        for await (const chunk of source as AsyncIterable<Buffer>) {
          sum.update(chunk);
          progress.bytes += chunk.length;
          yield chunk;
        }
      })();
      if (!opening) {
        if (entry.name !== OPENING) throw refusal('was not made by `holdall backup`');
        opening = JSON.parse(await textOf(content)) as Opening;
        if (opening.format > FORMAT || opening.database > MIGRATIONS.length) {
          throw refusal('was made by a newer Holdall. Upgrade, and try again');
        }
      } else if (entry.name === REMOVED) {
        const path = placeOf(root, await textOf(content), false);
        if (path) fs.rmSync(path, { recursive: true, force: true });
      } else if (entry.name !== CLOSING) {
        await place(placeOf(root, entry.name, true)!, entry, content);
        if (entry.type === 'directory' && ~entry.mode & 0o700)
          lockedFolders.set(entry.name, entry.mode);
        if (entry.type === 'file') progress.files++;
      }
      isWhole = entry.name === CLOSING && (await textOf(content)) === expected;
    }
    await reading;
  } catch (error) {
    const isOfDisk = /^E[A-Z]+$/.test(errnoOf(error) ?? '');
    if (error instanceof HoldallError || isOfDisk) throw error;
    const what = opening ? 'is cut short or altered' : 'is no backup, or its start is damaged';
    throw refusal(`${what} (${messageOf(error)})`);
  }
  if (!opening || !isWhole) throw refusal('is cut short or altered');
  for (const [name, mode] of [...lockedFolders].reverse()) {
    const path = placeOf(root, name, false);
    if (path && fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
      fs.chmodSync(path, mode);
  }
  return opening;
}

/** No name leads out of `root`, by `..` or through a link. */
function placeOf(root: string, name: string, makesFolders: boolean): string | Buffer | undefined {
  const parts = name.split('/');
  if (parts[0] !== '.agents' || parts.some((part) => /^\.{0,2}$/.test(part))) {
    throw new Error(`it has an entry named ${JSON.stringify(name)}`);
  }
  const path = join(root, name);
  let folder = dirname(path);
  while (!fs.existsSync(toDisk(folder))) folder = dirname(folder);
  const isReal = fromDisk(fs.realpathSync.native(toDisk(`${folder}`), 'buffer')) === folder;
  if (!isReal || !fs.statSync(toDisk(folder)).isDirectory()) {
    if (makesFolders) throw new Error(`${JSON.stringify(name)} is not in a folder`);
    return undefined;
  }
  if (makesFolders) fs.mkdirSync(toDisk(dirname(path)), { recursive: true, mode: 0o700 });
  return toDisk(path);
}

async function place(
  path: string | Buffer,
  { type, mode, linkname = '', mtime }: Entry & { mtime: Date },
  content: AsyncIterable<Buffer>,
): Promise<void> {
  const there = fs.lstatSync(path, { throwIfNoEntry: false });
  if (there && !(there.isDirectory() && type === 'directory')) fs.rmSync(path, { recursive: true });
  if (type === 'symlink') fs.symlinkSync(toDisk(linkname), path);
  if (type === 'directory') {
    fs.mkdirSync(path, { recursive: true });
    fs.chmodSync(path, (mode & 0o777) | 0o700);
  }
  const file = type === 'file' ? fs.openSync(path, 'wx') : undefined;
  try {
    for await (const chunk of content) if (file !== undefined) fs.writeFileSync(file, chunk);
    if (file === undefined) return;
    fs.fchmodSync(file, mode & 0o777);
    fs.futimesSync(file, mtime, mtime);
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

async function textOf(content: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of content) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > 64 * KiB) throw new Error('one of its notes is too long');
  }
  return bytes.toString();
}
