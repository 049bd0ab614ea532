// Once the faults stop, all work must finish by itself and leave nothing behind.
import { readLog } from '$lib/store/log-cache';
import { idsIn } from '$lib/store/transaction';
import { EXPIRY_MS } from '../../server/uploads/uploads';
import type { Users } from './users';
import { LAYOUT } from './world/host';
import { Tab } from './world/tab';
import type { World } from './world/world';

const LOOK_EVERY_MS = 250;
const LONGEST_MS = 90_000;

export async function windDown(world: World, users: Users) {
  const { referee } = world;
  await eventually(world, () => unfinishedWork(world, users));
  // The faults may have undone all that the users tried. No run passes without this much.
  if (!referee.tally['uploads landed']) {
    users.drop(world.tabs[0], ['readable.txt'], users.fresh('content'));
    await eventually(world, () => !referee.tally['uploads landed'] && 'no upload has landed');
    await eventually(world, () => unfinishedWork(world, users));
  }
  referee.uploads.checkEnd();
  referee.chat.checkEnd();
  referee.edits.checkEnd();
  referee.checkStep();
  await checkDevices(world);
  await checkServer(world);
}

/** Runs until `complaint` has none. */
async function eventually(world: World, complaint: () => Promise<unknown> | unknown) {
  for (let ms = 0, found; (found = await complaint()); ms += LOOK_EVERY_MS) {
    if (ms > LONGEST_MS) throw new Error(`After ${LONGEST_MS} ms without a fault: ${found}`);
    await world.runFor(LOOK_EVERY_MS);
  }
}

/** Also answers what the app asks: nothing but a lost original and a conflict needs the user. */
function unfinishedWork(world: World, users: Users) {
  if (world.tabs.length < 4 || !world.host.server) return 'not everything has started';
  if (!world.referee.chat.isIdle) return 'C1 a message has not reached the agent';
  for (const tab of world.tabs) {
    if (tab.process.isFrozen) return `${tab.name} has events waiting`;
    if (world.referee.uploads.isAwaited(tab)) return `U2 a drop on ${tab.name} has no chip`;
    const { commands, deps } = tab.engine!;
    const { chips, outbox, storageProblem, reachability } = tab.engine!.view();
    for (const entry of outbox) if (entry.state === 'refused') void commands.cancelEntry(entry.id);
    for (const { id, place } of chips.filter(({ state }) => state === 'error')) {
      const entry = outbox.find((entry) => place.in === 'outbox' && entry.id === place.entryId);
      if (entry) users.sendWithoutFailed(tab, entry);
      else users.giveUpOn(tab, id);
    }
    const stuck = [
      reachability === 'online' ? undefined : reachability,
      storageProblem,
      ...chips.filter(({ state }) => state !== 'done'),
      ...outbox,
      ...[...deps.ledger.rows('uploads').values()].filter(
        ({ chipId }) => !deps.ledger.rows('chips').has(chipId),
      ),
      ...deps.ledger.rows('cancels').values(),
    ].find(Boolean);
    if (stuck) return `${tab.name} still has ${JSON.stringify(stuck)}`;
  }
  for (const { name, tabs } of world.devices) {
    const senders = [...tabs].filter(({ engine }) => engine!.deps.lease.isHeld);
    if (senders.length !== 1) return `C6 ${senders.length} tabs hold the lease of the ${name}`;
  }
}

async function checkDevices(world: World) {
  const { agent } = world.host.server!;
  for (const device of world.devices) {
    // Blocks that a crash or a storage failure has stranded go when the app is next opened.
    const [{ store }] = device.tabs;
    const hasBlocks = async (tab: Tab) => (await world.resultOf(idsIn(tab.store, 'chunks')))[0];
    let [tab] = device.tabs;
    if (device.wasDisturbed && (await hasBlocks(tab))) {
      for (const open of device.tabs) open.close();
      tab = new Tab(world, device);
    }
    await eventually(world, async () => (await hasBlocks(tab)) && 'U2 U10 blocks are left over');

    for (const { id } of store === tab.store ? agent.list() : []) {
      const cached = await world.resultOf(readLog(store, id));
      const isStart = JSON.stringify(cached) === JSON.stringify(agent.read(id, 0, cached.length));
      world.referee.require(
        isStart,
        `C3 the ${device.name}'s copy of ${id} is not the log's start`,
      );
    }
  }
}

async function checkServer(world: World) {
  const { host, referee, scheduler } = world;
  const staged = () => [
    ...host.fs.filesIn(LAYOUT.staging).keys(),
    ...host.database.prepare<[], string>('SELECT id FROM uploads').pluck().all(),
  ];
  for (const { tabs } of world.devices) for (const tab of tabs) tab.close();
  for (const link of world.links) {
    link.cut();
    link.endSession();
  }
  await world.runFor(LOOK_EVERY_MS);
  await eventually(world, () => host.openNodes.size > 0 && 'the server has files open');
  for (const id of staged()) {
    const { path, mayBeForgotten } = referee.uploads.byId.get(id)!;
    referee.require(mayBeForgotten, `U10 ${path} (${id}) is left in staging`);
  }

  // It fits only if every upload has given back the room that it claimed.
  referee.files.supply('', 'the last upload');
  const body = { name: 'last', size: host.fs.room, content: (async function* () {})() };
  await world.resultOf(host.server!.uploads.receiveWhole(body));

  if (staged().length === 0) return;
  host.crash();
  scheduler.skip(EXPIRY_MS);
  host.boot();
  await eventually(world, () => staged().length > 0 && 'U3 a forgotten upload has not expired');
  referee.count('forgotten uploads expired');
}
