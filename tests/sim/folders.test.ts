// A dropped folder stays one folder, and closing a chip takes back what it alone did.
import { expect } from 'vitest';
import type { Faults } from './faults';
import { at, chipsOf, landed, testPlay, tree, until, upload } from './plays';
import type { Users } from './users';
import { AMPLE_ROOM } from './world/file-system';
import { LAYOUT } from './world/host';
import type { FileNode } from './world/inodes';
import type { Tab } from './world/tab';
import type { World } from './world/world';

const longContent = ({ random, blockBytes }: World) =>
  random.fill(Buffer.alloc(60 * blockBytes)).toString('latin1');
const inTemp = (files: Record<string, string>, rename = (path: string) => path) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`temp/${rename(path)}`, text]));

/** Takes the device offline once all but the last file, which must be long, have landed. */
async function halfSend(
  [world, users, faults]: [World, Users, Faults],
  tab: Tab,
  files: Record<string, string>,
  update?: string[],
) {
  const [paths, before] = [Object.keys(files), landed(world)];
  users.drop(tab, paths, Object.values(files), undefined, update);
  await until(world, () => landed(world) >= before + paths.length - 1);
  faults.goOffline(tab, { untilMended: true });
  await world.runFor(500);
  expect(chipsOf(tab).at(-1)!.state).not.toBe('done');
}

async function close(world: World, tab: Tab) {
  const { commands, deps } = tab.engine!;
  const { id } = chipsOf(tab).at(-1)!;
  for (const upload of world.referee.uploads.ofChips(tab, [id])) upload.isWithdrawn = true;
  await world.resultOf(commands.removeChip(id));
  tab.device.isOnline = true;
  await until(world, () => deps.ledger.rows('cancels').size === 0);
}

async function finish(world: World, tab: Tab) {
  tab.device.isOnline = true;
  await until(world, () => chipsOf(tab).every(({ state }) => state === 'done'));
}

function rename({ host }: World, faults: Faults, from: string, to: string) {
  faults.name([at(to), host.fs.find(at(from))], [at(from)]);
}

/** One tab of each device. */
const twoTabs = ({ devices }: World) => devices.map(({ tabs: [tab] }) => tab);

testPlay('U7 a drop keeps out of a folder that has taken its name', 4, async (...play) => {
  const [world, , faults] = play;
  const [one, two] = twoTabs(world);
  const first = { 'F/a.txt': 'first', 'F/z.bin': longContent(world) };
  const second = { 'F/a.txt': 'second', 'F/y.bin': longContent(world) };
  await halfSend(play, one, first);
  await halfSend(play, two, second);
  world.referee.uploads.deleted.add(world.host.fs.find(at('temp/F'))!);
  world.referee.files.accountOf('first').isGivenUp = true;
  faults.name([at('temp/F')]);
  rename(world, faults, 'temp/F (2)', 'temp/F');

  await finish(world, one);
  await finish(world, two);
  expect(tree(world)).toEqual(inTemp({ ...second, 'F (2)/z.bin': first['F/z.bin'] }));
  expect(chipsOf(one)).toMatchObject([
    { path: 'temp/F (2)', problem: { message: expect.stringMatching(/^Deleted/) } },
  ]);
  expect(chipsOf(two)[0].problem).toBeUndefined();
});

testPlay('U7 a folder that is renamed on its way stays whole', 4, async (...play) => {
  const [world, , faults] = play;
  const [tab] = world.tabs;
  const files = { 'F/a.txt': 'a', 'F/sub/z.bin': longContent(world) };
  await halfSend(play, tab, files);
  rename(world, faults, 'temp/F', 'temp/G');
  await finish(world, tab);
  expect(tree(world)).toEqual(inTemp(files, (path) => path.replace('F', 'G')));
  await until(world, () => chipsOf(tab)[0].path === 'temp/G');
});

testPlay('U10 closing the first chip leaves all that an update relies on', 4, async (...play) => {
  const [world, users] = play;
  const [one, two] = twoTabs(world);
  await halfSend(play, one, { 'F/a.txt': 'a', 'F/own/x.txt': 'x', 'F/z.bin': longContent(world) });
  const second = { 'F/a.txt': 'a', 'F/b.txt': 'b' };
  users.drop(two, Object.keys(second), Object.values(second), undefined, ['F']);
  // In some seeds the two cross.
  await world.runFor(world.random.pick([0, 5, 20, 2000])!);
  await close(world, one);
  await finish(world, two);
  expect(tree(world)).toEqual(inTemp(second));
  expect(world.host.fs.find(at('temp/F/own'))).toBeUndefined();
});

for (const ending of ['finish', 'are closed'] as const) {
  testPlay(`U10 a drop and its update that both ${ending} double nothing`, 4, async (...play) => {
    const [world] = play;
    const files = { 'F/a.txt': 'a', 'F/sub/b.txt': 'b', 'F/z.bin': longContent(world) };
    const tabs = twoTabs(world);
    await halfSend(play, tabs[0], files);
    await halfSend(play, tabs[1], files, ['F']);
    if (world.random.chance(0.5)) tabs.reverse();
    for (const tab of tabs) await (ending === 'finish' ? finish : close)(world, tab);
    expect(tree(world)).toEqual(ending === 'finish' ? inTemp(files) : {});
    expect(!!world.host.fs.find(at('temp/F'))).toBe(ending === 'finish');
  });
}

testPlay(
  'U10 a cancelled update puts back what it replaced, but for an edit',
  4,
  async (...play) => {
    const [world, users, faults] = play;
    const { host, referee } = world;
    const [tab] = world.tabs;
    const old = { 'F/same.txt': 'same', 'F/rent.txt': '900', 'F/edited.txt': 'old' };
    users.drop(tab, [...Object.keys(old), 'F/empty/'], Object.values(old));
    await until(world, () => landed(world) === 4);
    const changes = {
      'F/rent.txt': '950',
      'F/edited.txt': 'new',
      'F/empty/1': '1',
      'F/new/2': '2',
    };
    await halfSend(play, tab, { ...old, ...changes, 'F/z.bin': longContent(world) }, ['F']);
    const edited = host.fs.find(at('temp/F/edited.txt')) as FileNode;
    referee.files.accountOf('new').isGivenUp = true;
    faults.rewrite(edited, 'temp/F/edited.txt');
    rename(world, faults, 'temp/F', 'temp/G');

    await close(world, tab);
    const expected = { ...old, 'F/edited.txt': edited.content };
    expect(tree(world)).toEqual(inTemp(expected, (path) => path.replace('F', 'G')));
    expect(host.fs.find(at('temp/G/empty'))).toBeDefined();
    expect(host.fs.find(at('temp/G/new'))).toBeUndefined();
  },
);

testPlay('U10 a cancelled batch gives a duplicate its name back', 4, async (...play) => {
  const [world, users] = play;
  const [tab] = world.tabs;
  await upload(world, users, 'earlier.txt', 'file 0');
  const files = Array.from({ length: 12 }, (_, n) => [`${n}.txt`, `file ${n}`]);
  await halfSend(play, tab, { ...Object.fromEntries(files), 'z.bin': longContent(world) });
  expect(tree(world)['temp/0.txt']).toBe('file 0');
  await close(world, tab);
  expect(tree(world)).toEqual({ 'temp/earlier.txt': 'file 0' });
});

const GROUPS = {
  folder: Array.from({ length: 6 }, (_, n) => `album/${n}.jpg`),
  batch: Array.from({ length: 13 }, (_, n) => `${n}.jpg`),
};

for (const [kind, paths] of Object.entries(GROUPS)) {
  testPlay(
    `U10 a ${kind} that is closed midway leaves nothing of its own`,
    6,
    async (world, users) => {
      const { host, referee, tabs, blockBytes } = world;
      await upload(world, users, '0.jpg', 'kept');
      // The first is a duplicate, and the last is too long to land with the others.
      const contents = paths.map((path, n) => (n === 0 ? 'kept' : path));
      contents[paths.length - 1] = world.random
        .fill(Buffer.alloc(60 * blockBytes))
        .toString('latin1');
      users.drop(tabs[0], paths, contents);
      await until(world, () => landed(world) >= 4);
      const chip = chipsOf(tabs[0]).at(-1)!;
      expect(chip.state).not.toBe('done');
      for (const upload of referee.uploads.ofChips(tabs[0], [chip.id])) upload.isWithdrawn = true;
      await world.resultOf(tabs[0].engine!.commands.removeChip(chip.id));
      await until(world, () => tabs[0].engine!.deps.ledger.rows('cancels').size === 0);
      expect(tree(world)).toEqual({ 'temp/0.jpg': 'kept' });
      expect(host.fs.find(at('temp/album'))).toBeUndefined();
      expect(host.fs.filesIn(LAYOUT.trash).size).toBeGreaterThan(1);
    },
  );
}

testPlay(
  'U7 a folder that is renamed as it is made still lands',
  2,
  async (world, users, faults) => {
    users.drop(world.tabs[0], ['F/a.txt'], 'a');
    await until(world, () => world.host.fs.find(at('temp/F')));
    rename(world, faults, 'temp/F', 'temp/G');
    await finish(world, world.tabs[0]);
    expect(Object.values(tree(world))).toEqual(['a']);
  },
);

for (const [mishap, mount] of [
  ['a full disk', 'the same'],
  ['a full disk', 'another'],
  ['a crash', 'the same'],
]) {
  /** Places a file, and lets `meanwhile` happen before the server can record that. */
  const interrupt = async (world: World, path: string, meanwhile: () => void) => {
    const { host, referee } = world;
    const { mount: own } = host.fs.find(LAYOUT.state)!;
    Object.assign(host.fs.find(LAYOUT.workspace)!, { mount: mount === 'another' ? 'other' : own });
    await until(world, () => host.fs.find(at(path)));
    if (mishap === 'a crash') host.crash();
    else host.fs.room = 0;
    await until(world, () => !host.server || referee.tally['error disk-full']);
    meanwhile();
    host.fs.room = AMPLE_ROOM;
    if (mishap === 'a crash') host.boot();
  };
  const when = `after ${mishap} on ${mount} mount`;

  testPlay(`U10 a file is known ${when}, though its folder is deleted`, 2, async (...play) => {
    const [world, users, faults] = play;
    const { host, referee } = world;
    users.drop(world.tabs[0], ['F/a.txt'], 'a');
    await interrupt(world, 'temp/F/a.txt', () => {
      const folder = host.fs.find(at('temp/F'))!;
      referee.uploads.deleted.add(folder);
      host.fs.syncFolder(host.fs.makeFolder(at('temp/F')));
      faults.name([`${LAYOUT.trash}/F`, folder]);
      faults.name([at('temp/F')]);
    });
    await until(world, () => landed(world) === 1);
  });

  testPlay(`U10 a file is taken back ${when}, though it is renamed`, 2, async (...play) => {
    const [world, users, faults] = play;
    const [tab] = world.tabs;
    users.drop(tab, ['F/a.txt', 'F/z.bin'], ['a', longContent(world)]);
    await interrupt(world, 'temp/F/a.txt', () => {
      faults.goOffline(tab, { untilMended: true });
      rename(world, faults, 'temp/F/a.txt', 'temp/F/b.txt');
    });
    await close(world, tab);
    expect(tree(world)).toEqual({});
  });
}

for (const fate of ['deleted', 'renamed']) {
  testPlay(
    `U4 a file that was not synced lasts though its folder is ${fate}`,
    3,
    async (...play) => {
      const [world, users, faults] = play;
      const { host, referee } = world;
      const [one, two] = twoTabs(world);
      users.drop(one, ['F/sub/deep/a.txt'], 'a');
      await until(world, () => host.fs.find(at('temp/F/sub/deep/a.txt')));
      if (fate === 'deleted') {
        host.failingSyncs = 1;
        await until(world, () => referee.tally['error io-failed']);
        one.process.freeze();
        users.deleteFolder(two);
        await until(world, () => referee.tally['applied delete']);
        one.process.thaw();
      } else {
        host.crash();
        rename(world, faults, 'temp/F/sub', 'temp/F/other');
        host.boot();
      }
      await until(world, () => landed(world) === 1);
    },
  );
}
