import { ancestorsOf, nameOf } from '#protocol/paths';
import { isPartial } from '../../../server/workspace/disk/folder';
import { LAYOUT } from '../world/host';
import type { ByteString, FolderNode } from '../world/inodes';
import type { Referee } from './referee';

interface Account {
  label: string;
  /** How many times it was dropped or written: there can be no more copies than that. */
  supplied: number;
  /** The server has said that it has this content, and how many copies it made of it. */
  isPromised?: boolean;
  copiesMade: number;
  /** Someone has set out to overwrite it, or has removed it from outside. */
  isGivenUp?: boolean;
  /** Someone has set out to move it, so it may have come into `temp/` beside its duplicate. */
  wasMoved?: boolean;
  /** Someone has set out to delete it, so it may be in the trash. */
  wasDeleted?: boolean;
  paths: Set<string>;
}

/** Keeps an account of each content, and holds the disk to it after every step that changes it. */
export class FileRules {
  readonly #accounts = new Map<ByteString, Account>();
  /** By inode number, the folders above each file when it first showed, the nearest first. */
  readonly birthplaces = new Map<number, FolderNode[]>();
  #checked = -1;

  constructor(private readonly referee: Referee) {}

  /** The workspace as a listing shows it. */
  get visible() {
    const files = this.referee.world.host.fs.filesIn(LAYOUT.workspace);
    return [...files].filter(([path]) => !isPartial(nameOf(path)));
  }

  supply(content: ByteString, label: string) {
    const account = this.#accounts.get(content) ?? {
      label,
      supplied: 0,
      copiesMade: 0,
      paths: new Set(),
    };
    account.supplied++;
    this.#accounts.set(content, account);
  }

  accountOf(content: ByteString) {
    return this.#accounts.get(content)!;
  }

  /** The server has said that `content` is at `path`. A duplicate needs no copy of its own. */
  promise(content: ByteString, path: string, { isNewCopy }: { isNewCopy: boolean }) {
    const account = this.accountOf(content);
    account.isPromised = true;
    if (isNewCopy) account.copiesMade++;
    this.#checked = -1;
    this.check();
    this.referee.require(account.paths.has(path), `U4 ${account.label} was never at ${path}`);
  }

  check() {
    const { referee } = this;
    const { fs } = referee.world.host;
    if (this.#checked === fs.revision) return;
    this.#checked = fs.revision;

    const shown = new Map<Account, string[]>();
    for (const [path, { content, ino }] of this.visible) {
      if (!this.birthplaces.has(ino)) {
        const above = ancestorsOf(path).map((folder) => fs.find(`${LAYOUT.workspace}/${folder}`));
        this.birthplaces.set(ino, above.reverse() as FolderNode[]);
      }
      const account = this.#accounts.get(content);
      if (!account) return referee.require(false, `U1 ${path} is partial or wrong`);
      if (path.endsWith('.exe')) referee.require(false, `U9 ${path} was let in`);
      account.paths.add(path);
      shown.set(account, [...(shown.get(account) ?? []), path]);
    }
    for (const [account, paths] of shown) {
      const { label, supplied, wasMoved } = account;
      if (paths.length === 1) continue;
      referee.require(paths.length <= supplied, `U4 ${label} is doubled: ${paths}`);
      const loose = paths.filter((path) => /^temp\/[^/]+$/.test(path));
      const isEmpty = account === this.accountOf('');
      referee.require(loose.length < 2 || wasMoved || isEmpty, `U6 duplicates: ${loose}`);
    }

    const lasting = new Map<ByteString, number>();
    for (const folder of [LAYOUT.workspace, LAYOUT.trash]) {
      for (const [path, { syncedContent }] of fs.filesIn(folder, 'syncedNames')) {
        if (isPartial(nameOf(path))) continue;
        lasting.set(syncedContent, (lasting.get(syncedContent) ?? 0) + 1);
      }
    }
    for (const [content, { label, isPromised, copiesMade, isGivenUp }] of this.#accounts) {
      if (!isPromised || isGivenUp) continue;
      if ((lasting.get(content) ?? 0) >= Math.max(1, copiesMade)) continue;
      referee.require(false, `U4 U7 ${label} was confirmed, and is lost or not synced`);
    }
  }
}
