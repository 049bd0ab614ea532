// What people do in the app. Each action takes the tab as it finds it.
import { sleep } from '#protocol/clock';
import { hasCode, type ErrorCode } from '#protocol/errors';
import type { FileOperation } from '#protocol/operations';
import { joinPath, parentOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { chipsOfEntry } from '$lib/sync/uploads/chip-records';
import type { PendingOperation } from '$lib/sync/view';
import { versionOf } from '../../server/workspace/entries';
import { PRIVATE } from './referee/edit-rules';
import { statsOf } from './world/disk';
import { LAYOUT } from './world/host';
import { FolderNode, type ByteString } from './world/inodes';
import type { Original, Tab } from './world/tab';
import type { World } from './world/world';

const CHATS = ['chat-1', 'chat-2'];
/** Few, so that they collide. */
export const NAMES = ['photo.jpg', 'photo.jpg', 'data.csv', 'Zoë.txt', 'Makefile'];

const ALBUM = ['album/photo.jpg', 'album/raw/photo.jpg', 'album/empty/'];

export class Users {
  readonly originals: Original[] = [];
  readonly #edits: { tab: Tab; at: number; path: string; version: unknown; text: string }[] = [];
  #serial = 0;
  #album?: ByteString[];

  constructor(private readonly world: World) {}

  /** A text that no other message or edit has. */
  fresh(kind: string) {
    return `${kind} ${++this.#serial}`;
  }

  /** A file of the shared workspace, with the version that a listing would show now. */
  someFile() {
    const { referee, random } = this.world;
    const found = random.pick(referee.files.visible.filter(([path]) => !path.startsWith(PRIVATE)));
    if (!found) return;
    const [path, node] = found;
    const account = referee.files.accountOf(node.content);
    return { path, node, account, version: versionOf(statsOf(node) as never) };
  }

  dropFiles(tab: Tab) {
    const { random } = this.world;
    const names = Array.from({ length: 1 + random.below(2) }, () => random.pick(NAMES)!);
    this.drop(tab, random.chance(0.1) ? ['setup.exe', ...names] : names);
  }

  dropFolder(tab: Tab) {
    this.#album = this.drop(tab, ALBUM);
  }

  /** The last folder again, with its first file perhaps changed. */
  updateFolder(tab: Tab) {
    const contents = this.#album ?? [this.#content(), this.#content()];
    const first = this.world.random.pick([contents[0], this.#content()])!;
    this.drop(tab, ALBUM, [first, contents[1]], undefined, ['album']);
  }

  /** A dropped folder, under whatever name, that is about to leave its path. */
  someFolder() {
    const { host, random, referee } = this.world;
    const temp = host.fs.find(`${LAYOUT.workspace}/temp`) as FolderNode | undefined;
    const folders = [...(temp?.names ?? [])].filter(([, node]) => node instanceof FolderNode);
    const [name, node] = random.pick(folders) ?? [];
    if (!node) return;
    referee.uploads.vacated.add(`temp/${name}`);
    return { path: `temp/${name}`, node, version: versionOf(statsOf(node) as never) };
  }

  moveFolder(tab: Tab) {
    const { path, version } = this.someFolder() ?? {};
    const to = `temp/${this.fresh('folder')}`;
    if (path) void this.#submit(tab, { type: 'move', path, version: version!, to });
  }

  deleteFolder(tab: Tab) {
    const { path, version, node } = this.someFolder() ?? {};
    if (!path) return;
    this.world.referee.uploads.deleted.add(node!);
    void this.#submit(tab, { type: 'delete', path, version: version! });
  }

  closeChip(tab: Tab) {
    const { random, referee } = this.world;
    const chip = random.pick(tab.engine!.view().chips.slice(-2));
    if (!chip) return;
    for (const upload of referee.uploads.ofChips(tab, [chip.id])) upload.isWithdrawn = true;
    tab.engine!.commands.removeChip(chip.id).catch(refusedWith('conflict'));
  }

  /** Closes a chip that shows an error. This excuses no file that was saved. */
  giveUpOn(tab: Tab, chipId: string) {
    for (const upload of this.world.referee.uploads.ofChips(tab, [chipId])) {
      upload.isDroppedIfFailed = true;
    }
    void tab.engine!.commands.removeChip(chipId);
  }

  send(tab: Tab) {
    const { random, referee } = this.world;
    const [text, conversationId] = [this.fresh('message'), random.pick(CHATS)!];
    const message = { lane: `${tab.device.name}/${conversationId}`, isAccepted: false };
    referee.chat.byText.set(text, message);
    tab
      .engine!.commands.sendMessage({ draftId: conversationId, conversationId, text })
      .then(() => (message.isAccepted = true), refusedWith('storage-refused', 'cancelled'));
  }

  cancelMessage(tab: Tab) {
    const { random, referee } = this.world;
    const entry = random.pick(tab.engine!.view().outbox);
    if (entry?.operation.type !== 'send-message') return;
    const message = referee.chat.byText.get(entry.operation.text)!;
    const backToDraft = random.chance(0.5) ? entry.operation.conversationId : undefined;
    message.cancel ??= 'asked';
    if (!backToDraft) for (const upload of this.#uploadsOf(tab, entry)) upload.isWithdrawn = true;
    tab
      .engine!.commands.cancelEntry(entry.id, backToDraft)
      .then((isGranted) => isGranted && (message.cancel = 'granted'))
      .catch(refusedWith('storage-refused'));
  }

  sendWithoutFailed(tab: Tab, entry: PendingOperation) {
    for (const upload of this.#uploadsOf(tab, entry)) upload.isDroppedIfFailed = true;
    tab.engine!.commands.sendWithoutFailed(entry.id).catch(refusedWith('storage-refused'));
  }

  editFile(tab: Tab) {
    const file = this.someFile();
    if (file) file.account.isGivenUp = true;
    void this.#write(tab, file?.path ?? 'notes.txt', file?.version ?? null);
  }

  moveFile(tab: Tab) {
    const { path, version, account } = this.someFile() ?? {};
    if (!path) return;
    account!.wasMoved = true;
    const to = joinPath(this.world.random.pick([parentOf(path), 'docs'])!, this.fresh('moved'));
    void this.#submit(tab, { type: 'move', path, version: version!, to });
  }

  deleteFile(tab: Tab) {
    const file = this.someFile();
    if (file) file.account.wasDeleted = true;
    if (file) void this.#submit(tab, { type: 'delete', path: file.path, version: file.version });
  }

  /** Makes, edits and renames a file without waiting, as one does offline. */
  workAhead(tab: Tab) {
    const { edits } = this.world.referee;
    const folder = joinPath(PRIVATE, this.fresh('work'));
    const [path, to] = [`${folder}/draft.txt`, `${folder}/final.txt`];
    const second = this.fresh('edit');
    const steps = [
      this.#write(tab, path, null),
      this.#write(tab, path, null, second),
      this.#submit(tab, { type: 'move', path, version: null, to }),
    ];
    void Promise.all(steps).then((ids) => {
      // Had one been applied before the next was queued, the app would know its version.
      const outbox = tab.engine!.deps.ledger.rows('outbox');
      if (ids.every((id) => outbox.has(id!))) edits.expected.set(to, second);
    });
  }

  /** A path that ends in "/" is an empty folder. With `content`, the drop is on a chat. */
  drop(
    tab: Tab,
    paths: string[],
    content?: ByteString | ByteString[],
    folder?: string,
    update?: string[],
  ) {
    const { random, referee } = this.world;
    const into = content === undefined && random.chance(0.2) ? 'docs' : folder;
    const draftId = random.pick(CHATS)!;
    const items = paths.map((path, n) => ({
      path: path.replace(/\/$/, ''),
      original: path.endsWith('/')
        ? undefined
        : { content: (Array.isArray(content) ? content[n] : content) ?? this.#content() },
    }));
    const allowed = items.filter(({ path }) => !path.endsWith('.exe'));
    this.originals.push(...allowed.flatMap(({ original }) => original ?? []));
    referee.uploads.expect(
      tab,
      allowed.map(({ path, original }) => ({
        path,
        drop: items,
        isUpdate: !!update,
        content: original?.content,
        mayHaveDuplicate: !into && !path.includes('/') && original?.content !== '',
      })),
    );
    // The page hands small files over as bytes. Scripted plays are about the long way.
    const open = (original: Original) =>
      content === undefined && random.chance(0.25)
        ? Uint8Array.from(Buffer.from(original.content, 'latin1'))
        : tab.fileOf(original);
    const picked = items.map(({ path, original }) => ({ path, file: original && open(original) }));
    // As for a drop of many files: the list first, and each file when it has been read.
    const isListed = content === undefined && random.chance(0.3);
    const listed = picked.map(({ path, file }) => ({ path, unreadId: file && newId() }));
    const { commands, deps } = tab.engine!;
    void commands
      .addFiles(isListed ? listed : picked, {
        into,
        update,
        place: into ? { in: 'drawer' } : { in: 'draft', draftId },
      })
      .then(async ({ length }) => {
        referee.require(length === items.length - allowed.length, 'U9 no refusal');
        for (const [n, { unreadId: id }] of isListed ? listed.entries() : []) {
          await sleep(deps.platform.clock, random.below(400));
          const file = random.chance(0.05) ? undefined : picked[n].file;
          if (id) void commands.supplyFiles([{ id, file }]);
          referee.count('files read after their listing');
        }
      });
    return items.flatMap(({ original }) => original?.content ?? []);
  }

  /** New bytes of an awkward length, or an earlier file again, as it was or grown. */
  #content(): ByteString {
    const { random, blockBytes } = this.world;
    const earlier = random.chance(0.3) ? (random.pick(this.originals)?.content ?? '') : '';
    if (earlier && random.chance(0.6)) return earlier;
    const mostBlocks = blockBytes > 1024 ? 3 : 10;
    const anyLength = () => random.below(mostBlocks * blockBytes);
    const length = random.pick([
      0,
      9,
      99,
      blockBytes,
      blockBytes + 1,
      anyLength(),
      anyLength(),
      anyLength(),
    ])!;
    // A repeated stretch is quick to make, and deflates.
    const stretch = random.fill(Buffer.alloc(Math.min(length, 1009))).toString('latin1');
    // The NULs keep it from passing for UTF-16 by chance, in which an edit would then be saved.
    return earlier + ''.padEnd(length, `\0\0${stretch}`);
  }

  async #write(tab: Tab, path: string, version: string | null, text = this.fresh('edit')) {
    const { files, edits } = this.world.referee;
    files.supply(text, `"${text}"`);
    // An edit is made on top of its tab's own waiting ones, and of those that the tab opened with.
    const { startedAt } = tab.engine!.deps.tabs;
    for (const earlier of this.#edits) {
      const wasThere = earlier.tab.device === tab.device && earlier.at <= startedAt;
      const isSameFile = earlier.path === path || (version && earlier.version === version);
      if (isSameFile && (earlier.tab === tab || wasThere)) {
        files.accountOf(earlier.text).isGivenUp = true;
      }
    }
    this.#edits.push({ tab, at: this.world.scheduler.now(), path, version, text });
    const operation = { type: 'write-file', path, version, text } as const;
    return this.#submit(tab, operation, () => edits.accepted.add(text));
  }

  async #submit(tab: Tab, operation: FileOperation, onAccepted?: () => void) {
    const id = await tab.engine!.commands.submit(operation).catch(refusedWith('storage-refused'));
    if (id) onAccepted?.();
    return id;
  }

  #uploadsOf(tab: Tab, entry: PendingOperation) {
    const chipIds = chipsOfEntry(tab.engine!.deps.ledger, entry.id).map(({ id }) => id);
    return this.world.referee.uploads.ofChips(tab, chipIds);
  }
}

function refusedWith(...codes: ErrorCode[]) {
  return (error: unknown) => {
    if (!hasCode(error, ...codes)) throw error;
    return undefined;
  };
}
