import { createHash } from 'node:crypto';
import type { Landed } from '#protocol/messages';
import { LAYOUT } from '../world/host';
import type { ByteString, FileNode } from '../world/inodes';
import type { Tab } from '../world/tab';
import type { Referee } from './referee';

/** One dropped item, and all that has been said of it. */
export interface Upload {
  path: string;
  /** The same for all that was dropped together. */
  drop: object;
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
  readonly #dropIn = new Map<string, object>();

  constructor(private readonly referee: Referee) {}

  expect(tab: Tab, uploads: Upload[]) {
    const { id } = tab.engine!.deps.tabs;
    this.#unnamed.set(id, [...(this.#unnamed.get(id) ?? []), ...uploads]);
    for (const { content, path } of uploads) {
      if (content !== undefined) this.referee.files.supply(content, path);
    }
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

  seeComplete(id: string, { path, size, hash, fileId, folder, folderVersion }: Landed) {
    const { referee } = this;
    const upload = this.byId.get(id)!;
    const { content, landed: earlier } = upload;
    upload.landed = { path, size, hash, fileId, folder };
    if (earlier) {
      referee.count('completions repeated');
      const isSame = JSON.stringify(earlier) === JSON.stringify(upload.landed);
      return referee.require(isSame, `U4 ${upload.path} landed twice`);
    }
    referee.count('uploads landed');
    if (folder) {
      // By version: a drop that was taken back leaves its name to the next (U10).
      const isOwn = (this.#dropIn.get(folderVersion!) ?? upload.drop) === upload.drop;
      referee.require(isOwn, `U7 two dropped folders were mixed in ${folder}`);
      this.#dropIn.set(folderVersion!, upload.drop);
    }
    if (content === undefined) {
      const made = referee.world.host.fs.find(`${LAYOUT.workspace}/${path}`, 'syncedNames');
      return referee.require(made, `U4 the folder ${path} was confirmed, but not synced`);
    }
    const sha256 = createHash('sha256').update(content, 'latin1').digest('hex');
    referee.require(hash === `sha256:${sha256}`, `U1 ${upload.path} landed with other bytes`);
    referee.files.promise(content, path, { isNewCopy: !upload.mayHaveDuplicate });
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
    for (const upload of this.byId.values()) {
      const { path, landed, wasSaved, hasFailed, isWithdrawn, mayBeForgotten } = upload;
      if (landed || isWithdrawn) continue;
      this.referee.require(!wasSaved, `U2 ${path} was saved, and never arrived`);
      this.referee.require(hasFailed || mayBeForgotten, `U2 ${path} vanished without a word`);
    }
  }
}

export function isUnwanted({ isWithdrawn, hasFailed, isDroppedIfFailed }: Upload) {
  return isWithdrawn || (hasFailed && isDroppedIfFailed);
}
