// What seeds have found. A seed stops showing its bug when any code's timing changes, so each bug
// is kept as the play that led to it.
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/core-deps';
import { chipsOf, landed, testPlay, until, upload } from './plays';
import { simulate } from './simulate';
import { AMPLE_ROOM } from './world/file-system';
import { LAYOUT } from './world/host';
import { Tab } from './world/tab';

testPlay(
  'C5 an edit that is repeated after a crash is synced before it is confirmed',
  2,
  async (world, users) => {
    users.editFile(world.tabs[0]);
    await until(world, () => world.host.fs.find(`${LAYOUT.workspace}/notes.txt`));
    world.host.crash();
    world.host.boot();
  },
);

testPlay('C5 an edit survives a delete at any moment', 12, async (world, users, faults) => {
  const { host, random, referee, scheduler } = world;
  users.editFile(world.tabs[0]);
  await until(world, () => referee.tally['applied write-file']);
  users.editFile(world.tabs[2]);
  await until(world, () => referee.story.at(-1)!.includes('"text":"edit 2"'));
  const step = scheduler.steps + random.below(16);
  await until(world, () => scheduler.steps >= step);
  faults.name([`${LAYOUT.workspace}/notes.txt`]);
  expect(host.fs.filesIn(LAYOUT.workspace).size).toBe(0);
});

testPlay(
  'U6 an upload lands though its duplicate is deleted just before the rename',
  1,
  async (world, users, faults) => {
    const { host, referee, tabs } = world;
    users.drop(tabs[0], ['first.txt'], 'same');
    await until(world, () => landed(world) === 1);
    referee.files.accountOf('same').isGivenUp = true;
    users.drop(tabs[0], ['second.txt'], 'same');
    await until(world, () => host.changing > 0);
    faults.name([`${LAYOUT.workspace}/temp/first.txt`]);
    await until(world, () => host.fs.find(`${LAYOUT.workspace}/temp/second.txt`));
  },
);

testPlay('U10 a cancel that meets a full disk is made again', 1, async (world, users) => {
  const { host, referee, tabs } = world;
  users.drop(tabs[0], ['film.mp4'], 'a'.repeat(9 * world.blockBytes));
  await until(world, () => host.fs.filesIn(LAYOUT.staging).size > 0);
  users.closeChip(tabs[0]);
  await until(world, () => referee.story.at(-1)!.includes('"cancel"'));
  await until(world, () => {
    host.fs.room = 0;
    return referee.story.at(-1)!.endsWith(`"message":"The server's disk is full"}`);
  });
  host.fs.room = AMPLE_ROOM;
});

testPlay('C5 an operation that storage refuses keeps its place', 2, async (world, users) => {
  const [tab] = world.tabs;
  await until(world, () => tab.engine!.deps.connection.isOpen);
  tab.device.fullFor = 'everything';
  users.workAhead(tab);
  await until(world, () => tab.store.refusals > 0);
  tab.device.fullFor = undefined;
  await until(world, () => world.referee.edits.expected.size > 0);
});

testPlay(
  'C5 refused operations follow on from one that another tab sent',
  4,
  async (world, users) => {
    const [writer, sender] = world.tabs;
    const { connection, ledger } = writer.engine!.deps;
    await until(world, () => connection.isOpen);
    users.workAhead(writer);
    await until(world, () => ledger.rows('outbox').size > 0);
    writer.device.fullFor = 'everything';
    await until(world, () => ledger.rows('outbox').size === 3);
    writer.process.freeze();
    void sender.engine!.deps.lease.seize();
    await until(world, () => world.referee.tally['applied write-file']);
    await world.runFor(100);
    writer.process.thaw();
    writer.device.fullFor = undefined;
  },
);

testPlay('U10 a write that storage takes late does not undo a cancel', 1, async (world, users) => {
  const [saver, other] = world.tabs;
  const { device } = saver;
  device.isOnline = false;
  for (const link of world.links) link.cut();
  users.drop(saver, ['photo.jpg'], 'bytes');
  await until(world, () => chipsOf(other).length > 0 || chipsOf(saver).length > 0);
  device.fullFor = 'uploads';
  await until(world, () => saver.engine!.view().storageProblem && chipsOf(other).length > 0);
  users.closeChip(other);
  await until(world, () => chipsOf(other).length === 0);
  device.fullFor = undefined;
  device.isOnline = true;
});

testPlay(
  'C3 a cached log is replaced by that of a server that was restored from a backup',
  1,
  async (world, users) => {
    const { host, referee, tabs } = world;
    users.send(tabs[0]);
    await until(world, () => referee.tally['messages without files']);
    await world.runFor(1000);
    for (const tab of tabs) tab.close();
    host.crash();
    host.database.exec('DELETE FROM chat_log WHERE seq > 1; UPDATE conversations SET last_seq = 1');
    host.boot();
    for (const { device } of tabs) new Tab(world, device);
    await world.runFor(1000);
  },
);

testPlay(
  'C5 two tabs that edit one file offline keep both edits',
  1,
  async (world, users, faults) => {
    const [first, second] = world.tabs;
    await world.runFor(100);
    faults.goOffline(first);
    users.editFile(first);
    users.editFile(second);
    await until(world, () => world.referee.tally['edits kept beside']);
  },
);

testPlay(
  'U7 a dropped folder that could not be made at first is not mixed with another',
  8,
  async (world, users) => {
    const { host, referee, tabs } = world;
    const album = ['album/1.jpg', 'album/2.jpg'];
    const noted = host.database.prepare('SELECT 1 FROM dropped_folders');
    users.drop(tabs[0], album, 'first');
    await until(world, () => noted.get());
    host.crash();
    users.drop(tabs[0], album, 'second');
    host.boot();
    await until(world, () => referee.tally['uploads landed'] === 4);
  },
);

testPlay(
  'U6 a file whose commit failed after it was placed still counts as a duplicate',
  12,
  async (world, users) => {
    const { host, referee, tabs } = world;
    users.drop(tabs[0], ['other.txt'], 'other');
    await until(world, () => landed(world) === 1);
    users.drop(tabs[0], ['same.txt', 'same.txt'], 'same');
    await until(world, () => host.fs.find(`${LAYOUT.workspace}/temp/same.txt`));
    host.failingSyncs = 1;
    await until(world, () => referee.tally['error io-failed'] && landed(world) === 3);
  },
);

testPlay(
  'U4 a copy to another mount is not made again though it was moved before it was recorded',
  4,
  async (world, users, faults) => {
    const { host, referee, tabs } = world;
    const path = `${LAYOUT.workspace}/temp/empty.txt`;
    Object.assign(host.fs.find(LAYOUT.workspace)!, { mount: 'other' });
    users.drop(tabs[0], ['empty.txt'], '');
    await until(world, () => host.fs.find(path));
    host.fs.room = 0;
    await until(world, () => referee.tally['error disk-full']);
    referee.files.accountOf('').wasMoved = true;
    faults.name([`${LAYOUT.workspace}/temp/moved.txt`, host.fs.find(path)], [path]);
    host.fs.room = AMPLE_ROOM;
    await until(world, () => landed(world) === 1);
    expect([...host.fs.filesIn(LAYOUT.workspace).keys()]).toEqual(['temp/moved.txt']);
  },
);

testPlay(
  'C5 a save goes through though the old file is renamed on its way to the trash',
  2,
  async (world, users, faults) => {
    const { host, referee, tabs } = world;
    const path = `${LAYOUT.workspace}/temp/photo.jpg`;
    const trashed = host.database.prepare('SELECT 1 FROM trash');
    users.drop(tabs[0], ['photo.jpg'], '\0\0\0\x01');
    await until(world, () => landed(world) === 1);
    users.editFile(tabs[0]);
    await until(world, () => trashed.get());
    faults.name([`${LAYOUT.workspace}/temp/renamed.jpg`, host.fs.find(path)], [path]);
    await until(world, () => referee.tally['applied write-file']);
    expect(host.fs.filesIn(LAYOUT.workspace).size).toBe(2);
  },
);

testPlay(
  'U7 an upload that failed to land does not take a like file under its name for its own',
  2,
  async (world, users) => {
    const { host, referee, tabs } = world;
    const intended = host.database.prepare('SELECT 1 FROM uploads WHERE intent IS NOT NULL');
    users.drop(tabs[0], ['photo.jpg'], 'same', 'docs');
    await until(world, () => intended.get());
    host.failingSyncs = 1;
    await until(world, () => referee.tally['error io-failed']);
    tabs[0].process.freeze();
    users.drop(tabs[2], ['photo.jpg'], 'same', 'docs');
    await until(world, () => landed(world) === 1);
    tabs[0].process.thaw();
    await until(world, () => landed(world) === 2);
    expect(host.fs.filesIn(`${LAYOUT.workspace}/docs`).size).toBe(2);
  },
);

test.each(['being stored', 'held by a frozen tab'])(
  'U2 a run does not end while a drop is %s',
  async (state) => {
    const { failure, tally } = await simulate(1, scratchFolder(), async (world, users, faults) => {
      const [tab] = world.tabs;
      await upload(world, users, 'first.txt', 'first');
      await world.runFor(1000);
      if (state !== 'being stored') faults.freezeTab(tab);
      // A thaw lets the first event through at once.
      tab.process.deliver(() => {});
      tab.process.deliver(() => users.drop(tab, ['last.txt'], 'last'));
    });
    expect(failure).toBeUndefined();
    expect(tally['uploads landed']).toBe(2);
  },
);
