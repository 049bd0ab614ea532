// What goes wrong. A fault that lasts ends by itself after a while, or when the run winds down.
import { basename, dirname } from 'node:path';
import { NAMES, type Users } from './users';
import { AMPLE_ROOM } from './world/file-system';
import { LAYOUT } from './world/host';
import { FileNode, type Node } from './world/inodes';
import { Tab, type Device } from './world/tab';
import type { World } from './world/world';

export class Faults {
  readonly #repairs = new Set<() => void>();

  constructor(
    private readonly world: World,
    private readonly users: Users,
  ) {}

  mendAll() {
    const { host, tampering } = this.world;
    host.trap = undefined;
    host.failingSyncs = tampering.flips = tampering.lostReplies = 0;
    for (const repair of this.#repairs) repair();
  }

  cutAtSomeByte(tab: Tab) {
    const { random, blockBytes } = this.world;
    for (const link of this.#linksOf(tab.device)) {
      random.pick([link.up, link.up, link.down])!.bytesUntilCut = random.below(3 * blockBytes);
    }
  }

  silenceSocket(tab: Tab) {
    for (const link of this.#linksOf(tab.device)) {
      if (link.tab === tab) link.cut({ tabLearnsMs: 60_000, serverLearnsMs: 60_000 });
    }
  }

  /** What the tab sent reaches the server late, perhaps after another has taken over. */
  stallSocket(tab: Tab) {
    const { random, scheduler } = this.world;
    for (const link of this.#linksOf(tab.device)) {
      if (link.tab === tab) link.up.stalledUntil = scheduler.now() + random.scale(100, 3000);
    }
  }

  goOffline({ device }: Tab, { untilMended = false } = {}) {
    device.isOnline = false;
    for (const link of this.#linksOf(device)) link.cut();
    const repair = () => (device.isOnline = true);
    if (untilMended) this.#repairs.add(repair);
    else this.#lasting(repair);
  }

  loseReply() {
    this.world.tampering.lostReplies++;
  }

  flipBit() {
    this.world.tampering.flips++;
  }

  closeTab(tab: Tab) {
    tab.close();
    this.#lasting(() => new Tab(this.world, tab.device));
  }

  killTab(tab: Tab) {
    tab.kill();
    this.#lasting(() => new Tab(this.world, tab.device));
  }

  killBrowser({ device }: Tab) {
    for (const tab of device.tabs) this.killTab(tab);
  }

  freezeTab({ process }: Tab) {
    process.freeze();
    this.#lasting(() => process.thaw(), 8000);
  }

  fillStorage({ device }: Tab) {
    device.fullFor = this.world.random.pick(['chunks', 'everything'] as const);
    device.wasDisturbed = true;
    this.#lasting(() => (device.fullFor = undefined));
  }

  dropStorageConnection({ store, device }: Tab) {
    device.wasDisturbed = true;
    store.disconnect();
  }

  deleteOriginal() {
    const original = this.users.originals.at(-1);
    if (original) original.isGone = true;
  }

  killServer() {
    this.#atSomeWrite('the server is killed', () => this.#crash());
  }

  cutPower() {
    this.#atSomeWrite('the power is cut', () => {
      this.#crash();
      this.world.host.fs.losePower(this.world.random);
    });
  }

  fillDisk() {
    const { host, random, blockBytes } = this.world;
    this.#atSomeWrite('the disk is full', () => {
      host.fs.room = random.pick([0, random.below(3 * blockBytes)])!;
      this.#lasting(() => (host.fs.room = AMPLE_ROOM));
    });
  }

  failSync() {
    this.#atSomeWrite('the next fsync fails', () => this.world.host.failingSyncs++);
  }

  /** The server seldom has a staging file that is not open, so it is killed first. */
  damageStaging() {
    this.#atSomeWrite('the server is killed', () => {
      this.#crash();
      this.#damageStagedFile();
    });
  }

  /** Shortens, alters or removes it. */
  #damageStagedFile() {
    const { host, random, referee } = this.world;
    const [id, node] = random.pick([...host.fs.filesIn(LAYOUT.staging)]) ?? [];
    if (!id || !node || node.nlink > 1) return;
    referee.uploads.noteDamage(id);
    referee.count('staging damaged');
    const at = random.below(node.content.length);
    if (random.chance(0.3)) this.name([`${LAYOUT.staging}/${id}`]);
    else if (random.chance(0.5)) node.truncate(at);
    else node.write(at, 'damage');
  }

  /** Another program on the server edits, renames or deletes a file. */
  editFromOutside() {
    const { random } = this.world;
    const { path, node, account } = this.users.someFile() ?? {};
    if (!path || !node || !account) return;
    const at = `${LAYOUT.workspace}/${path}`;
    const deed = random.pick(['rename', 'delete', 'edit']);
    account[deed === 'rename' ? 'wasMoved' : 'isGivenUp'] = true;
    this.world.referee.tell(`${deed} ${path}`);
    if (deed === 'rename') this.name([`${dirname(at)}/${this.users.fresh('renamed')}`, node], [at]);
    else if (deed === 'delete') this.name([at]);
    else this.rewrite(node, path);
  }

  /** Another program renames a folder, to the name of a drop if that is free. */
  renameFolderFromOutside() {
    const { host } = this.world;
    // At the same instant as a change, the path that the server reports may be one name behind.
    const folder = host.changing === 0 && this.users.someFolder();
    if (!folder) return;
    const temp = `${LAYOUT.workspace}/temp`;
    const name = host.fs.find(`${temp}/album`) ? this.users.fresh('folder') : 'album';
    this.world.referee.tell(`rename ${folder.path} to ${name}`);
    this.name([`${temp}/${name}`, folder.node], [`${LAYOUT.workspace}/${folder.path}`]);
  }

  /** Another program takes a name that an upload may be about to get. */
  createFromOutside() {
    const { host, random } = this.world;
    const path = `temp/${random.pick(NAMES)}`;
    const at = `${LAYOUT.workspace}/${path}`;
    if (host.fs.find(at)) return;
    const node = new FileNode(host.fs.makeFolder(dirname(at)).mount);
    this.name([at, node]);
    this.rewrite(node, path);
  }

  rewrite(node: FileNode, path: string) {
    const { host, referee } = this.world;
    const text = this.users.fresh('outside');
    referee.files.supply(text, `"${text}"`);
    node.truncate(0);
    node.write(0, text);
    node.sync();
    host.fs.syncFolder(host.fs.makeFolder(dirname(`${LAYOUT.workspace}/${path}`)));
    // No program can check a name and rename onto it at once, so this much is not promised.
    if (host.changing === 0) referee.files.promise(text, path, { isNewCopy: true });
  }

  /** Sets or removes names in one folder, at once and durably. */
  name(...namings: [path: string, node?: Node][]) {
    const { fs } = this.world.host;
    const folder = fs.makeFolder(dirname(namings[0][0]));
    fs.rename(...namings.map(([path, node]) => [folder, basename(path), node] as never));
    fs.syncFolder(folder);
  }

  #crash() {
    const { host } = this.world;
    if (!host.process.isAlive) return;
    host.crash();
    this.#lasting(() => host.boot());
  }

  /** Most harm is done between two writes that belong together, so faults lie in wait there. */
  #atSomeWrite(what: string, strike: () => void) {
    const { host, random, referee } = this.world;
    const spring = () => {
      referee.tell(what);
      referee.count(what);
      strike();
    };
    if (random.chance(0.2)) spring();
    else host.trap = { writes: random.scale(1, 40), spring };
  }

  #lasting(repair: () => unknown, longestMs = 2000) {
    const { scheduler, random } = this.world;
    const once = () => void (this.#repairs.delete(once) && repair());
    this.#repairs.add(once);
    scheduler.after(random.scale(20, longestMs), once);
  }

  #linksOf(device: Device) {
    return [...this.world.links].filter(({ tab }) => tab.device === device);
  }
}
