// A crash can fall between an operation and its receipt, so each one recognises its own result.
import { hasCode, HoldallError } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import { numberedName } from '#protocol/names';
import type { FileOperation, Outcome } from '#protocol/operations';
import { isWithin, nameOf } from '#protocol/paths';
import { explain, ignoring } from '../../storage/disk';
import { USER } from '../../workspace/authors';
import { ifNoFolder } from '../../workspace/disk/confinement';
import { isSameFile, type WorkspaceEntry } from '../../workspace/entries';
import type { Folder } from '../../workspace/disk/folder';
import {
  assertNotRoot,
  childOf,
  folderOf,
  nameTaken,
  notFound,
  parsePath,
  type WorkspacePath,
} from '../../workspace/path';
import { decodeText, detectEncoding, reencode } from '../../workspace/text/text-encoding';
import { readStart } from '../../workspace/text/text-files';
import type { Trash } from '../../history/trash';
import type { Workspace } from '../../workspace/workspace';
import { versionChanged } from '../../workspace/writing';

type Version = string | null;
type Deletion = Extract<FileOperation, { type: 'delete' }>;
type Moving = Extract<FileOperation, { type: 'move' }>;
type Writing = Extract<FileOperation, { type: 'write-file' }>;
type Typed = Pick<Writing, 'text' | 'encoding'> & Partial<Intent>;

/** What an edit is about to make, kept by the caller from one attempt to the next. */
export interface Intent {
  earlier?: Outcome;
  note: (outcome: Outcome) => void;
}

/** The most that the text of one message can come to, in the widest encoding. */
const LARGEST_EDITED = 4 * LIMITS.messageBytes;

/** A file as it is, and as it would be with the new text. */
interface Edit {
  bytes: Buffer;
  /** The file has this text already. */
  isDone: boolean;
  /** The editor cannot have held all of the old content, or its encoding must change. */
  isLossy: boolean;
}

/** Applies what the drawer queued, by the version that it last saw (C5). */
export class FileOperations {
  constructor(
    private readonly workspace: Workspace,
    private readonly trash: Trash,
  ) {}

  /** Durable once it resolves, and safe to repeat after a crash. */
  apply(operation: FileOperation, intent?: Intent): Promise<Outcome> {
    return this.#apply(operation, intent).catch((error: unknown) => Promise.reject(explain(error)));
  }

  async #apply(operation: FileOperation, intent?: Intent): Promise<Outcome> {
    const path = parsePath(operation.path);
    switch (operation.type) {
      case 'write-file': {
        const write = (): Promise<Outcome> =>
          this.#writeOnce(path, operation.version, { ...operation, ...intent });
        // Its folder may be deleted in the middle of the write. A second try makes it again.
        return (await write().catch(ifGone)) ?? write();
      }
      case 'make-folder':
        return this.#confirm(await this.workspace.makeFolder(path, USER));
      case 'move':
        return this.#move(path, parsePath(operation.to), operation);
      case 'delete':
        return this.#delete(path, operation);
    }
  }

  /** An attempt that lost its receipt has used up `version`, so only its note leads to the file. */
  async #writeOnce(path: WorkspacePath, version: Version, typed: Typed): Promise<Outcome> {
    const { earlier } = typed;
    if (!earlier?.path || !earlier.version) return this.#write(path, version, typed);
    const target = parsePath(earlier.path);
    const written = await this.workspace.follow(target, earlier.version);
    if (!written) return this.#writeMoved(path, earlier.followed ? target : path, version, typed);
    const followed = earlier.followed || (target === path && written.path !== path);
    return { ...earlier, ...(await this.#confirm(written)), ...(followed && { followed }) };
  }

  async #writeMoved(
    from: WorkspacePath,
    to: WorkspacePath,
    version: Version,
    typed: Typed,
  ): Promise<Outcome> {
    if (from === to) return this.#write(to, version, typed);
    const marked = (outcome: Outcome): Outcome => ({ followed: outcome.path === to, ...outcome });
    const note = (outcome: Outcome): void => typed.note?.(marked(outcome));
    return marked(await this.#write(to, version, { ...typed, note }));
  }

  async #write(path: WorkspacePath, version: Version, typed: Typed): Promise<Outcome> {
    assertNotRoot(path);
    const current = await this.workspace.stat(path);
    const edit = await this.#edit(current, typed);
    if (current && edit.isDone) return this.#confirm(current);
    if (current && version === null && typed.text === '') throw nameTaken(path);
    if (current && current.version !== version) return this.#keepBeside(path, typed, edit.bytes);
    // The file that an earlier attempt had to make way for may have gone since.
    const earlier = !current && version !== null && (await this.#lookBeside(path, typed)).kept;
    if (earlier) return this.#confirm(earlier);
    // Not from under a newer file: many editors save by renaming the old one to a backup.
    const moved = !current && version !== null && (await this.workspace.follow(path, version));
    if (moved) return this.#writeMoved(path, moved.path, version, typed);

    let trashId: string | undefined;
    const keepOld = async (folder: Folder, real: WorkspacePath): Promise<void> => {
      // Another program may take the file away even now. Then there is nothing to keep.
      trashId = await this.trash.keep(folder, real, 'replaced').catch(ignoring('ENOENT'));
    };
    try {
      const written = await this.workspace.write(path, edit.bytes, USER, {
        version: current?.version ?? null,
        // An edit of a file that was deleted meanwhile brings it back.
        restoring: version !== null,
        onReplace: edit.isLossy ? keepOld : undefined,
        onReady: (entry) => typed.note?.({ ...outcomeOf(entry), trashId }),
      });
      return { ...outcomeOf(written), ...(trashId && { trashId }) };
    } catch (error) {
      if (!hasCode(error, 'version-changed', 'name-taken')) throw error;
      return this.#keepBeside(path, typed, edit.bytes);
    }
  }

  async #edit(entry: WorkspaceEntry | undefined, typed: Typed): Promise<Edit> {
    const text = Buffer.from(typed.text).toString();
    const asNew = { bytes: Buffer.from(text), isDone: false, isLossy: true };
    if (entry?.kind !== 'file' || entry.size > LARGEST_EDITED) return asNew;
    const start = await readStart(this.workspace, entry.path, LARGEST_EDITED).catch(ifGone);
    if (!start) return asNew;
    const original = start.bytes;
    const encoding = detectEncoding(original, typed.encoding);
    if (!encoding) return { ...asNew, isDone: original.equals(asNew.bytes) };
    const bytes = reencode(original, encoding, text);
    return {
      // The mark tells programs that expect the old encoding, such as Excel, that it has changed.
      bytes: bytes ?? Buffer.from(`\ufeff${text}`),
      isDone: decodeText(original, encoding) === text,
      isLossy: !bytes || original.length > LIMITS.textBytes,
    };
  }

  async #keepBeside(path: WorkspacePath, typed: Typed, bytes: Buffer): Promise<Outcome> {
    for (;;) {
      const { beside, kept } = await this.#lookBeside(path, typed);
      if (kept) return this.#confirm(kept);
      try {
        const onReady = (entry: WorkspaceEntry): void => typed.note?.(outcomeOf(entry));
        const options = { version: null, restoring: true, onReady };
        return outcomeOf(await this.workspace.write(beside, bytes, USER, options));
      } catch (error) {
        if (!hasCode(error, 'name-taken')) throw error;
      }
    }
  }

  /** The first numbered name that is free, or under which this text has been `kept` already. */
  async #lookBeside(
    path: WorkspacePath,
    typed: Typed,
  ): Promise<{ beside: WorkspacePath; kept?: WorkspaceEntry }> {
    for (let nth = 2; ; nth++) {
      const beside = childOf(folderOf(path), numberedName(nameOf(path), nth));
      const kept = await this.workspace.describe(beside);
      if (!kept || (await this.#edit(kept, typed)).isDone) return { beside, kept };
    }
  }

  async #move(from: WorkspacePath, to: WorkspacePath, move: Moving): Promise<Outcome> {
    const occupant = await this.workspace.describe(to);
    const isDone = occupant && isSeen(occupant, move) && !(await this.workspace.describe(from));
    if (isDone) return this.#confirm(occupant);
    const { entry, source, target } = await this.workspace.checkMove(from, to);
    if (!isSeen(entry, move)) throw versionChanged(from);
    const displaces = move.replace && occupant && occupant.version !== entry.version;
    if (displaces && isWithin(source, target)) {
      throw new HoldallError('move-into-itself', `${from} cannot replace the folder it is in`);
    }
    const trashId = displaces && (await this.trash.put(to, USER, 'replaced'));
    return { ...outcomeOf(await this.workspace.move(from, to, USER)), ...(trashId && { trashId }) };
  }

  async #delete(path: WorkspacePath, deletion: Deletion): Promise<Outcome> {
    const { version } = deletion;
    const entry = await this.workspace.describe(path);
    if (entry && isSeen(entry, deletion)) {
      if (entry.kind === 'folder' && !entry.isLink) await this.#assertAllSeen(path, deletion);
      const exactly = deletion.orChanged ? undefined : entry.version;
      return { trashId: await this.trash.put(path, USER, 'deleted', exactly) };
    }
    const trashId = this.trash.idOfDeleted(path, version);
    if (!trashId) throw entry ? versionChanged(path) : notFound(path);
    await this.#syncFolderOf(path);
    return { trashId };
  }

  async #assertAllSeen(folder: WorkspacePath, { unseenMs, own = [] }: Deletion): Promise<void> {
    if (unseenMs === undefined) return;
    const { root } = this.workspace;
    const since = Date.now() - unseenMs;
    const ownVersions = new Set(own);
    for await (const { path, kind, version } of this.workspace.walk(await root.resolve(folder))) {
      const stats = await root.atName(path, (above, name) => above.lstat(name)).catch(ifNoFolder);
      // The change time, as what is moved in or unpacked keeps its old date.
      if (!stats || stats.ctimeMs <= since || ownVersions.has(version)) continue;
      // What a folder has gained speaks for itself, and what it has lost is no reason to keep it.
      if (kind === 'folder' && stats.mtimeMs > since) continue;
      const message = `${path} was added or changed while this device was offline`;
      throw new HoldallError('version-changed', message);
    }
  }

  /** The attempt that made this result may have ended before it was synced. */
  async #confirm(entry: WorkspaceEntry): Promise<Outcome> {
    await this.#syncFolderOf(entry.path);
    return outcomeOf(entry);
  }

  async #syncFolderOf(path: WorkspacePath): Promise<void> {
    const { root } = this.workspace;
    const real = await root.resolve(folderOf(path));
    await root.inFolder(real, (folder) => folder.sync()).catch(ifNoFolder);
  }
}

function ifGone(error: unknown): undefined {
  if (!hasCode(error, 'not-found')) throw error;
}

/** A folder that queued work made along the way has no version that its client could know. */
function isSeen(entry: WorkspaceEntry, { version, orChanged }: Moving | Deletion): boolean {
  if (version === null) return entry.kind === 'folder';
  return orChanged && entry.kind === 'file'
    ? isSameFile(entry.version, version)
    : entry.version === version;
}

function outcomeOf({ path, version }: WorkspaceEntry): Outcome {
  return { path, version };
}
