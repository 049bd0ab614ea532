// Work that waits must reach the file that it was meant for, whatever has become of its name.
import { expect } from 'vitest';
import { attachmentsOf, chipsOfDraft } from '$lib/sync/uploads/chip-records';
import { at, chipsOf, testPlay, tree, until, upload, versionAt } from './plays';
import { Tab } from './world/tab';
import type { World } from './world/world';

const outboxOf = (tab: Tab) => tab.engine!.view().outbox;

function edit(world: World, path: string, version: string, text: string, over: string) {
  world.referee.files.supply(text, text);
  world.referee.files.accountOf(over).isGivenUp = true;
  const operation = { type: 'write-file', path, version, text } as const;
  return world.resultOf(world.tabs[0].engine!.commands.submit(operation));
}

testPlay(
  'C2 a chip follows its file, and says when it is gone',
  3,
  async (world, users, faults) => {
    const [tab] = world.tabs;
    await upload(world, users, 'c.txt', 'first');
    await upload(world, users, 'd.txt', 'first');
    await upload(world, users, 'c.txt', 'third');
    const paths = () => chipsOf(tab).map(({ path }) => path);
    await until(world, () => paths().join() === 'temp/d.txt,temp/d.txt,temp/c.txt');

    world.referee.files.accountOf('third').isGivenUp = true;
    faults.name([at('temp/c.txt')]);
    faults.goOffline(tab);
    faults.mendAll();
    await until(world, () => chipsOf(tab)[2].problem?.message === 'No longer in the workspace');
  },
);

testPlay(
  'C2 one file is attached once, however many ways it was added',
  2,
  async (world, users) => {
    const [tab] = world.tabs;
    const { commands } = tab.engine!;
    await upload(world, users, 'a.txt', 'same');
    await upload(world, users, 'b.txt', 'same');
    for (const draftId of ['chat-1', 'chat-2'])
      await world.resultOf(commands.moveDraft(draftId, 'd'));
    await until(world, () => chipsOf(tab).every(({ state }) => state === 'done'));
    const picked = { path: 'temp/b.txt', version: versionAt(world, 'temp/b.txt'), size: 4 };
    await world.resultOf(commands.attach('d', { ...picked, kind: 'file' }));
    expect(chipsOf(tab)).toHaveLength(2);

    const { ledger } = tab.engine!.deps;
    expect(attachmentsOf(ledger, chipsOfDraft(ledger, 'd'))).toHaveLength(1);
  },
);

testPlay(
  'C5 an edit follows a file that another program moved',
  3,
  async (world, users, faults) => {
    await upload(world, users, 'plan.txt', 'old');
    const version = versionAt(world, 'temp/plan.txt');
    faults.name(
      [at('temp/final.txt'), world.host.fs.find(at('temp/plan.txt'))],
      [at('temp/plan.txt')],
    );
    faults.goOffline(world.tabs[0]);
    await edit(world, 'temp/plan.txt', version, 'one', 'old');
    await edit(world, 'temp/plan.txt', version, 'two', 'one');
    faults.mendAll();
    await until(world, () => outboxOf(world.tabs[0]).length === 0);
    expect(tree(world)).toEqual({ 'temp/final.txt': 'two' });
  },
);

testPlay(
  'U6 an edit that followed its file, and lost its receipt, is not made again at the old path',
  4,
  async (world, users, faults) => {
    const { host, random } = world;
    const rename = (from: string, to: string) =>
      faults.name([at(to), host.fs.find(at(from))], [at(from)]);
    await upload(world, users, 'plan.txt', 'old');
    const version = versionAt(world, 'temp/plan.txt');
    rename('temp/plan.txt', 'temp/final.txt');
    await edit(world, 'temp/plan.txt', version, 'new', 'old');
    await until(world, () => tree(world)['temp/final.txt'] === 'new');
    host.crash();
    const path = random.pick(['temp/final.txt', 'temp/moved again.txt'])!;
    if (path !== 'temp/final.txt') rename('temp/final.txt', path);
    host.boot();
    await until(world, () => outboxOf(world.tabs[0]).length === 0);
    expect(tree(world)).toEqual({ [path]: 'new' });
  },
);

testPlay(
  'C5 work behind a cancelled rename keeps to the old name',
  3,
  async (world, users, faults) => {
    const [tab] = world.tabs;
    const { commands } = tab.engine!;
    await upload(world, users, 'F/in.txt', 'old');
    faults.goOffline(tab, { untilMended: true });
    await until(world, () => !tab.engine!.deps.connection.isOpen);
    const move = { type: 'move', path: 'temp/F', version: null, to: 'temp/F2' } as const;
    const moveId = await world.resultOf(commands.submit(move));
    await edit(world, 'temp/F2/in.txt', versionAt(world, 'temp/F/in.txt'), 'new', 'old');
    await world.resultOf(commands.submit({ type: 'make-folder', path: 'temp/F2/sub' }));
    expect(await world.resultOf(commands.cancelEntry(moveId))).toBe(true);
    faults.mendAll();
    await until(world, () => outboxOf(tab).length === 0);
    expect(tree(world)).toEqual({ 'temp/F/in.txt': 'new' });
    expect(world.host.fs.find(at('temp/F/sub'))).toBeDefined();
    expect(world.host.fs.find(at('temp/F2'))).toBeUndefined();
  },
);

for (const path of ['film.mp4', 'album/film.mp4']) {
  testPlay(
    `U2 ${path} is lost with its tab, and adding it again completes its chip`,
    4,
    async (world, users, faults) => {
      const { referee, blockBytes } = world;
      const [closed, tab] = world.tabs;
      const content = world.random.fill(Buffer.alloc(40 * blockBytes)).toString('latin1');
      faults.goOffline(closed);
      users.drop(closed, [path], content);
      await until(world, () => chipsOf(closed).length > 0);
      closed.close();
      new Tab(world, closed.device);
      await until(world, () => chipsOf(tab)[0]?.copy === 'lost');
      const [{ id }] = chipsOf(tab);
      const addAgain = (content: string) =>
        world.resultOf(
          tab.engine!.commands.addAgain([{ path, file: tab.fileOf({ content }) }], [id]),
        );
      expect(await addAgain('another size')).toEqual([0]);

      const [lost] = referee.uploads.ofChips(tab, [id]);
      referee.uploads.expect(tab, [{ ...lost }]);
      lost.isWithdrawn = true;
      expect(await addAgain(content)).toEqual([]);
      faults.mendAll();
      await until(world, () => chipsOf(tab)[0].state === 'done' && lost.isCancelled);
      expect(chipsOf(tab)).toMatchObject([{ id }]);
      expect(tree(world)).toEqual({ [`temp/${path}`]: content });
    },
  );
}
