import { constants } from 'node:fs';
import type { Disk } from '../../../server/storage/disk';
import type { Host } from './host';
import { FileNode, FolderNode, type Node } from './inodes';
import type { Process } from './scheduler';

/** The server's `Disk`, for one of its lives. A call that does not block takes a while, so calls interleave. */
export function diskFor(host: Host, process: Process) {
  const { fs, openNodes } = host;
  const { random } = host.world;
  let lastDescriptor = 0;

  const call = <T>(work: () => T, ms = random.scale(0.01, host.diskMs)) => process.later(ms, work);
  const changeNow = <T>(work: () => T) => (host.beforeWrite(process), work());
  const change = <T>(work: () => T, ms?: number) => call(() => changeNow(work), ms);
  const opened = (fd: number) => openNodes.get(fd) ?? fail('EBADF');

  /** The folder that holds a path's last name, that name, and what is under it. */
  function locate(path: string): [FolderNode, string, Node | undefined] {
    const [, descriptor, rest = path] = /^\/proc\/self\/fd\/(\d+)(.*)/.exec(path) ?? [];
    let node = descriptor ? opened(Number(descriptor)) : fs.root;
    let [folder, last] = [fs.root, ''];
    for (const name of rest.split('/')) {
      if (name === '' || name === '.') continue;
      if (!(node instanceof FolderNode)) fail(node ? 'ENOTDIR' : 'ENOENT');
      [folder, last, node] = [node, name, node.names.get(name)!];
    }
    return [folder, last, node];
  }

  const existing = (path: string) => locate(path)[2] ?? fail('ENOENT');

  function add(path: string, make: (mount: string) => Node) {
    const [folder, name, occupant] = locate(path);
    if (occupant) fail('EEXIST');
    if (folder.nlink === 0) fail('ENOENT');
    if (fs.room === 0) fail('ENOSPC');
    const node = make(folder.mount);
    if (node.mount !== folder.mount) fail('EXDEV');
    fs.rename([folder, name, node]);
    return node;
  }

  function remove(path: string) {
    const [folder, name, node] = locate(path);
    if (!node) fail('ENOENT');
    if (node instanceof FolderNode && node.names.size > 0) fail('ENOTEMPTY');
    fs.rename([folder, name]);
  }

  function write(file: FileNode, bytes: Uint8Array, at: number) {
    const written = Math.min(bytes.length, fs.room) || fail('ENOSPC');
    file.write(at, Buffer.from(bytes).toString('latin1', 0, written));
    fs.room -= written;
    fs.revision++;
    return written;
  }

  function sync(node: Node) {
    const length = (node as FileNode).content?.length;
    return change(
      () => {
        const fails = host.takeSyncFailure();
        if (node instanceof FolderNode) return fails ? fail('EIO') : fs.syncFolder(node);
        if (fails) node.failSync();
        else node.sync(length);
        fs.revision++;
        if (fails) fail('EIO');
      },
      random.scale(0.1, 20 * host.diskMs),
    );
  }

  function handleOf(node: Node) {
    const fd = ++lastDescriptor;
    const file = node as FileNode;
    openNodes.set(fd, node);
    return {
      fd,
      sync: () => sync(node),
      datasync: () => sync(node),
      stat: () => call(() => statsOf(node)),
      close: () => call(() => void openNodes.delete(fd)),
      chmod: () => call(() => undefined),
      utimes: (_: Date, seconds: number) => call(() => void (node.mtimeMs = seconds * 1000)),
      truncate: (length: number) => change(() => (fs.revision++, file.truncate(length))),
      read: (into: Buffer, offset: number, length: number, at: number) =>
        call(() => ({
          bytesRead: into.write(file.content.slice(at, at + length), offset, 'latin1'),
        })),
      write: (bytes: Uint8Array, offset: number, length: number, at: number) =>
        change(() => ({ bytesWritten: write(file, bytes.subarray(offset, offset + length), at) })),
    };
  }

  function open(path: string, flags: string | number) {
    const isMade = flags === 'wx' || (['w', 'a+'].includes(flags as string) && !locate(path)[2]);
    const node = isMade ? add(path, (mount) => new FileNode(mount)) : existing(path);
    if (node instanceof FileNode && Number(flags) & constants.O_DIRECTORY) fail('ENOTDIR');
    if (node instanceof FileNode && flags === 'w') node.truncate(0);
    fs.revision++;
    return handleOf(node);
  }

  return {
    open: (path: string, flags: string | number) => call(() => open(path, flags)),
    lstat: (path: string) => call(() => statsOf(existing(path))),
    lstatSync(path: string, { throwIfNoEntry = true } = {}) {
      const node = throwIfNoEntry ? existing(path) : locate(path)[2];
      return node && statsOf(node);
    },
    fstatSync: (fd: number) => statsOf(opened(fd)),
    openSync: (path: string, flags: string) => changeNow(() => open(path, flags).fd),
    writeSync: (fd: number, bytes: Uint8Array, offset: number, length: number, at: number) =>
      changeNow(() => write(opened(fd) as FileNode, bytes.subarray(offset, offset + length), at)),
    fdatasync: async (fd: number) => sync(opened(fd)),
    closeSync: (fd: number) => void (process.isAlive && openNodes.delete(fd)),
    linkSync: (from: string, to: string) => changeNow(() => add(to, () => existing(from))),
    unlinkSync: (path: string) => changeNow(() => remove(path)),
    statfs: () => call(() => ({ bsize: 1, blocks: 0, bavail: fs.room })),
    readlink: (path: string) => call(() => existing(path) && fail('EINVAL')),
    realpath: (path: string) => call(() => existing(path) && path),
    readdir: (path: string, options?: object) =>
      call(() =>
        Array.from((existing(path) as FolderNode).names, ([name, node]) =>
          options ? { name, isDirectory: () => node instanceof FolderNode } : name,
        ),
      ),
    mkdir: (path: string, { recursive = false } = {}) =>
      change(() => (recursive && locate(path)[2]) || add(path, (mount) => new FolderNode(mount))),
    link: (from: string, to: string) => change(() => add(to, () => existing(from))),
    unlink: (path: string) => change(() => remove(path)),
    rmdir: (path: string) => change(() => remove(path)),
    rename: (from: string, to: string) =>
      change(() => {
        const [[origin, oldName, node], [folder, name]] = [locate(from), locate(to)];
        if (origin.mount !== folder.mount) fail('EXDEV');
        if (!node || folder.nlink === 0) fail('ENOENT');
        fs.rename([folder, name, node], [origin, oldName]);
      }),
  } as unknown as Disk;
}

export function statsOf(node: Node) {
  const { ino, nlink, mtimeMs, birthtimeMs } = node;
  const isFile = node instanceof FileNode;
  return {
    ino,
    nlink,
    mtimeMs,
    ctimeMs: mtimeMs,
    birthtimeMs,
    mode: 0o755,
    size: isFile ? node.content.length : 0,
    isFile: () => isFile,
    isDirectory: () => !isFile,
    isSymbolicLink: () => false,
  };
}

/** Without a stack, which would cost more than all the rest of a call. */
export function fail(code: string): never {
  throw Object.assign(Object.create(Error.prototype), { code, message: code });
}
