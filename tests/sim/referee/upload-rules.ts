import { createHash } from 'node:crypto';
import type { Landed } from '#protocol/messages';
import { LAYOUT } from '../world/host';
import type { ByteString, FileNode, FolderNode, Node } from '../world/inodes';
import type { Tab } from '../world/tab';
import type { Referee } from './referee';

/** One dropped item, and all that has been said of it. */
export interface Upload {
  path: string;
  /** The same for all that was dropped together. */
  drop: object;
  /** It is meant to go into another drop's folder. */
  isUpdate?: boolean;
  /** Absent for an empty folder. */
  content?: ByteString;
  /** Directly into `temp/`, where the same content makes no second file. */
  mayHaveDuplicate: boolean;
  acknowledged?: number;
  landed?: Landed;
  wasSaved?: boolean;
  hasFailed?: boolean;
  isDamaged?: boolean;
  /** The user has closed its chip, or has said to send without it. */
  isWithdrawn?: boolean;
  isDroppedIfFailed?: boolean;
  isCancelled?: boolean;
  /** Storage refused a record of it, so its device may forget it without telling the server. */
  mayBeForgotten?: boolean;
}

export class UploadRules {
  readonly byId = new Map<string, Upload>();
  /** Dropped, and still to be given their ids, which their tab does in order. */
  readonly #unnamed = new Map<string, Upload[]>();
  readonly #dropIn = new Map<FolderNode, object>();
  readonly #folderOf = new Map<object, FolderNode>();
  /** Folders that someone has set out to delete. */
  readonly deleted = new Set<Node>();
  /** Paths from which someone has set out to move or delete a folder. */
  readonly vacated = new Set<string>();

  constructor(private readonly referee: Referee) {}

  expect(tab: Tab, uploads: Upload[]) {
    const { id } = tab.engine!.deps.tabs;
    this.#unnamed.set(id, [...(this.#unnamed.get(id) ?? []), ...uploads]);
    for (const { content, path } of uploads) {
      if (content !== undefined) this.referee.files.supply(content, path);
    }
  }

  /** Whether the tab has yet to make a chip of something that was dropped on it. */
  isAwaited(tab: Tab) {
    return Boolean(this.#unnamed.get(tab.engine!.deps.tabs.id)?.length);
  }

  ofChips(tab: Tab, chipIds: string[]) {
    const records = [...tab.engine!.deps.ledger.rows('uploads').values()];
    return records.filter((r) => chipIds.includes(r.chipId)).map(({ id }) => this.byId.get(id)!);
  }

  noteDamage(id: string) {
    const upload = this.byId.get(id);
    if (upload) upload.isDamaged = true;
  }

  seeLedger(tab: Tab) {
    const { ledger } = tab.engine!.deps;
    for (const { id, tabId, copy, failure } of ledger.rows('uploads').values()) {
      const upload = this.byId.get(id) ?? this.#unnamed.get(tabId)!.shift()!;
      this.byId.set(id, upload);
      if (!ledger.isStored('uploads', id)) upload.mayBeForgotten = true;
      else if (copy === 'saved' && !failure) upload.wasSaved = true;
      if (!failure) continue;
      upload.hasFailed = true;
      const isExcused = failure.code === 'source-lost' || upload.isWithdrawn;
      this.referee.require(isExcused, `U3 ${upload.path} gave up: ${failure.message}`);
    }
  }

  seeProgress(id: string, offset: number, isFirst: boolean) {
    const { referee } = this;
    const { host, blockBytes } = referee.world;
    const upload = this.byId.get(id)!;
    const { path, content = '', acknowledged = 0, isDamaged, isWithdrawn } = upload;
    const mayRewind = isDamaged || isWithdrawn || upload.isDroppedIfFailed;
    referee.require(offset >= acknowledged || mayRewind, `U3 ${path} went back to ${offset}`);
    upload.acknowledged = offset;
    if (offset === 0) return;
    if (isFirst) referee.count(offset % blockBytes ? 'resumed within a block' : 'resumed');
    if (isDamaged) return;
    const staged = host.fs.find(`${LAYOUT.staging}/${id}`, 'syncedNames') as FileNode | undefined;
    const isOnDisk = staged?.syncedContent.startsWith(content.slice(0, offset));
    referee.require(isOnDisk, `U3 ${offset} bytes of ${path} were acknowledged, but not synced`);
  }

  seeComplete(id: string, landed: Landed) {
    const { referee } = this;
    const { path, size, hash, fileId, folder, folderVersion } = landed;
    const upload = this.byId.get(id)!;
    const { content, landed: earlier } = upload;
    upload.landed = { path, size, hash, fileId, folder, folderVersion, version: landed.version };
    if (earlier) {
      referee.count('completions repeated');
      const isSame = JSON.stringify(earlier) === JSON.stringify(upload.landed);
      return referee.require(isSame, `U4 ${upload.path} landed twice`);
    }
    referee.count('uploads landed');
    if (content === undefined) {
      const made = referee.world.host.fs.find(`${LAYOUT.workspace}/${path}`, 'syncedNames');
      return referee.require(
        made || this.vacated.has(folder!),
        `U4 the folder ${path} was confirmed, but not synced`,
      );
    }
    const sha256 = createHash('sha256').update(content, 'latin1').digest('hex');
    referee.require(hash === `sha256:${sha256}`, `U1 ${upload.path} landed with other bytes`);
    const mayBeThere =
      upload.mayHaveDuplicate || (!landed.isNew && this.#updatesOf(upload).length > 0);
    referee.files.promise(content, path, { isNewCopy: !mayBeThere });
    if (folder && landed.isNew && landed.version) this.#checkFolder(upload, landed);
  }

  /** By the folder that the file is really in, whatever name or version the server gives for it. */
  #checkFolder({ path, drop, isUpdate }: Upload, landed: Landed) {
    const { referee } = this;
    const { folder } = landed;
    const home = this.#foldersAbove(landed)![path.split('/').length - 2]!;
    const isOwn = isUpdate || (this.#dropIn.get(home) ?? drop) === drop;
    referee.require(isOwn, `U7 two dropped folders were mixed in ${folder}`);
    if (!isUpdate) this.#dropIn.set(home, drop);
    if (this.deleted.has(home)) return;
    const earlier = this.#folderOf.get(drop) ?? home;
    referee.require(earlier === home || this.deleted.has(earlier), `U7 ${folder} was split`);
    this.#folderOf.set(drop, home);
  }

  #foldersAbove({ version = '' }: Landed) {
    return this.referee.files.birthplaces.get(parseInt(version, 16));
  }

  #updatesOf({ path }: Upload) {
    return [...this.byId.values()].filter((other) => other.isUpdate && other.path === path);
  }

  seeCancelled(ids: string[]) {
    const { referee } = this;
    for (const id of ids) {
      const upload = this.byId.get(id);
      // The id of a dropped folder.
      if (!upload) continue;
      upload.isCancelled = true;
      referee.count('uploads cancelled');
      referee.require(isUnwanted(upload), `U10 ${upload.path} was cancelled unasked`);
      const staged = referee.world.host.fs.find(`${LAYOUT.staging}/${id}`);
      referee.require(!staged, `U10 ${upload.path} is still staged after its cancel`);
    }
  }

  checkEnd() {
    const { files } = this.referee;
    const shown = new Set(files.visible.map(([, { content }]) => content));
    for (const upload of this.byId.values()) {
      const { path, content, landed, wasSaved, hasFailed, isWithdrawn, mayBeForgotten } = upload;
      if (landed && !isWithdrawn && content !== undefined) {
        const { isGivenUp, wasDeleted } = files.accountOf(content);
        const isReplaced = this.#updatesOf(upload).some((update) => update.content !== content);
        const isInDeleted = this.#foldersAbove(landed)?.some((above) => this.deleted.has(above));
        const isThere = shown.has(content) || isGivenUp || wasDeleted || isReplaced || isInDeleted;
        this.referee.require(isThere, `U10 ${path} was taken back with another's chip`);
      }
      if (landed || isWithdrawn) continue;
      this.referee.require(!wasSaved, `U2 ${path} was saved, and never arrived`);
      this.referee.require(hasFailed || mayBeForgotten, `U2 ${path} vanished without a word`);
    }
  }
}

export function isUnwanted({ isWithdrawn, hasFailed, isDroppedIfFailed }: Upload) {
  return isWithdrawn || (hasFailed && isDroppedIfFailed);
}
