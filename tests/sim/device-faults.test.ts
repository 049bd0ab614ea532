// Failures on the device that need too exact a timing for random seeds to come upon.
import { expect, vi } from 'vitest';
import { HoldallError } from '#protocol/errors';
import { readAwaited } from '$lib/store/awaited';
import { chipsOf, landed, testPlay, tree, until } from './plays';
import { Tab } from './world/tab';

testPlay(
  'U2 a file that one tab saves as another gives it up arrives',
  4,
  async (world, users, faults) => {
    const [saver, sender] = world.tabs;
    faults.goOffline(saver);
    users.drop(saver, ['film.mp4'], 'a'.repeat(3 * world.blockBytes));
    await until(world, () => chipsOf(saver).length > 0);
    saver.process.freeze();
    await until(world, () => chipsOf(sender)[0]?.copy === 'lost');
    saver.device.isOnline = true;
    await until(world, () => world.referee.story.at(-1)?.includes('"type":"start"'));
    sender.process.freeze();
    saver.process.thaw();
    await until(world, () => chipsOf(saver)[0].copy === 'saved');
    sender.process.thaw();
    await until(world, () => landed(world) === 1);
  },
);

testPlay(
  'U2 a saved file outlasts a database that cannot be read',
  2,
  async (world, users, faults) => {
    const [saver, sender] = world.tabs;
    faults.goOffline(saver);
    users.drop(saver, ['film.mp4'], 'a'.repeat(3 * world.blockBytes));
    await until(world, () => chipsOf(sender)[0]?.copy === 'saved');
    saver.close();
    const failure = new HoldallError('storage-refused', 'Connection to the database was lost');
    const reads = vi.spyOn(sender.store, 'use').mockRejectedValue(failure);
    saver.device.isOnline = true;
    await until(world, () => chipsOf(sender)[0].problem);
    reads.mockRestore();
    await until(world, () => landed(world) === 1);
    new Tab(world, saver.device);
  },
);

testPlay(
  'an unreadable file frees its stream, and Retry reads it again',
  2,
  async (world, users) => {
    const [tab] = world.tabs;
    users.drop(tab, ['on-a-stick.mp4'], 'a'.repeat(3 * world.blockBytes));
    users.originals[0].isGone = true;
    await until(world, () => chipsOf(tab)[0]?.state === 'error');
    await until(world, () => world.referee.tally['error wrong-length']);
    users.originals[0].isGone = false;
    void tab.engine!.commands.startChip(chipsOf(tab)[0].id);
    await until(world, () => landed(world) === 1);
  },
);

testPlay(
  'a message that is cancelled with storage full stays in the composer',
  1,
  async (world) => {
    const [tab] = world.tabs;
    const { commands, deps } = tab.engine!;
    await until(world, () => deps.connection.isOpen);
    tab.device.fullFor = 'everything';
    vi.spyOn(deps.connection, 'send').mockImplementation(() => {});
    const outcomes = ['First', 'Second'].map((text) => {
      const outcome = vi.fn();
      commands
        .sendMessage({ draftId: 'chat', conversationId: 'chat', text })
        .then(outcome, outcome);
      return outcome;
    });
    await until(world, () => tab.engine!.view().outbox.length === 2);
    void commands.cancelEntry(tab.engine!.view().outbox[1].id, 'chat');
    await until(world, () => outcomes[1].mock.lastCall);
    expect(outcomes[1].mock.lastCall).toMatchObject([{ code: 'cancelled' }]);
    tab.kill();
    tab.device.fullFor = undefined;
    new Tab(world, tab.device);
  },
);

testPlay(
  'an app that is killed as a message is stored knows which chat to reopen',
  2,
  async (world, users, faults) => {
    const [tab] = world.tabs;
    faults.goOffline(tab);
    users.send(tab);
    await until(world, () => tab.engine!.view().outbox.length > 0);
    const [{ operation }] = tab.engine!.view().outbox;
    tab.kill();
    const noted = vi.fn();
    void readAwaited(new Tab(world, tab.device).store).then(noted);
    await until(world, () => noted.mock.lastCall);
    expect(operation).toHaveProperty('conversationId', noted.mock.lastCall![0]);
  },
);

testPlay(
  'U2 a file that changed before it was saved can be added as it is now',
  2,
  async (world, users) => {
    const [tab] = world.tabs;
    const { uploads } = world.referee;
    users.drop(tab, ['report.txt'], 'a'.repeat(3 * world.blockBytes));
    users.originals[0].isGone = true;
    await until(world, () => chipsOf(tab)[0]?.state === 'error');
    const [{ id, copy, problem }] = chipsOf(tab);
    expect([copy, problem!.message]).toEqual(['lost', expect.stringContaining('was changed')]);

    const [lost] = uploads.ofChips(tab, [id]);
    uploads.expect(tab, [{ ...lost, content: 'shorter' }]);
    lost.isWithdrawn = true;
    const picked = [{ path: 'report.txt', file: tab.fileOf({ content: 'shorter' }) }];
    expect(await world.resultOf(tab.engine!.commands.addAgain(picked, [id]))).toEqual([]);
    await until(world, () => chipsOf(tab)[0].state === 'done');
    expect(tree(world)).toEqual({ 'temp/report.txt': 'shorter' });
  },
);

testPlay(
  'U3 an app that opens offline shows how much has arrived',
  2,
  async (world, users, faults) => {
    const [tab] = world.tabs;
    const { device } = tab;
    users.drop(
      tab,
      ['film.mp4'],
      world.random.fill(Buffer.alloc(200 * world.blockBytes)).toString('latin1'),
    );
    await until(world, () => chipsOf(tab)[0]?.sentBytes > 0);
    faults.goOffline(tab, { untilMended: true });
    await until(
      world,
      () => chipsOf(tab)[0].copy === 'saved' && !tab.engine!.deps.connection.isOpen,
    );
    await world.runFor(100);
    const [{ sentBytes }] = chipsOf(tab);
    for (const open of [...device.tabs]) open.close();
    const [reopened] = [new Tab(world, device), new Tab(world, device)];
    await until(world, () => reopened.engine);
    expect(chipsOf(reopened)).toMatchObject([{ state: 'queued', sentBytes }]);
  },
);
