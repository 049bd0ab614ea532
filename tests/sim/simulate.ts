import { hashBlock } from '$lib/sync/uploads/hasher';
import { windDown } from './ending';
import { Faults } from './faults';
import { Users } from './users';
import { takeOverAmbient } from './world/ambient';
import { Tab } from './world/tab';
import { World } from './world/world';

/** Listed once for each share of the turns. */
const ACTIONS = [
  ...['dropFiles', 'dropFiles', 'dropFiles', 'dropFiles', 'dropFolder', 'closeChip', 'closeChip'],
  ...['send', 'send', 'send', 'cancelMessage'],
  ...['editFile', 'editFile', 'moveFile', 'deleteFile', 'workAhead'],
  ...['dropFolder', 'updateFolder', 'moveFolder', 'deleteFolder'],
] as const;

export const FAULTS = [
  ...['cutAtSomeByte', 'silenceSocket', 'stallSocket', 'goOffline', 'loseReply', 'flipBit'],
  ...['closeTab', 'killTab', 'killBrowser', 'freezeTab'],
  ...['fillStorage', 'dropStorageConnection', 'deleteOriginal'],
  ...['killServer', 'cutPower', 'fillDisk', 'failSync', 'damageStaging'],
  ...['editFromOutside', 'createFromOutside', 'renameFolderFromOutside'],
] as const;

const TURNS = 14;

/** What happens in a run, between the start of the apps and the end of the faults. */
export type Play = (world: World, users: Users, faults: Faults) => Promise<void>;

/** Runs one seed. The result has the story of the run, and its `failure` if it broke a rule. */
export async function simulate(seed: number, scratch: string, play: Play = playAtRandom) {
  // Its WebAssembly is compiled in real time, which must not fall within a run.
  await hashBlock(new Uint8Array());
  const world = new World(seed, scratch);
  const { referee } = world;
  const restoreAmbient = takeOverAmbient(world);
  const onUnhandled = (error: Error) =>
    referee.require(false, `Unhandled: ${error.stack ?? error}`);
  process.on('unhandledRejection', onUnhandled);
  let failure: Error | undefined;
  try {
    await run(world, play);
    referee.checkStep();
  } catch (error) {
    failure = error as Error;
  }
  world.host.crash();
  await world.scheduler.settle();
  world.host.database.close();
  process.off('unhandledRejection', onUnhandled);
  restoreAmbient();
  return { failure, story: referee.story, tally: referee.tally, steps: world.scheduler.steps };
}

export function describeFailure(seed: number, failure: Error) {
  return `Seed ${seed} failed. Replay it with: npm run sim -- ${seed}\n${failure.stack}`;
}

async function run(world: World, play: Play) {
  const users = new Users(world);
  const faults = new Faults(world, users);
  world.host.boot();
  for (const device of [...world.devices, ...world.devices]) new Tab(world, device);
  await world.runUntil(() => world.tabs.length === 4, 1000);
  await play(world, users, faults);
  world.referee.tell('the faults end');
  faults.mendAll();
  await windDown(world, users);
}

async function playAtRandom(world: World, users: Users, faults: Faults) {
  const { random, referee, scheduler } = world;
  // A few kinds of fault, often, reach states that all kinds, seldom, do not.
  const kinds = Array.from({ length: 2 + random.below(6) }, () => random.pick(FAULTS)!);
  for (let turn = 0; turn < TURNS; turn++) {
    const tab = random.pick(world.tabs);
    const isFault = turn > 0 && random.chance(0.45);
    const deed = turn === 0 ? 'dropFiles' : random.pick(isFault ? kinds : ACTIONS)!;
    if (tab) {
      referee.tell(`${tab.name}: ${deed}`);
      referee.count(deed);
      if (isFault) faults[deed](tab);
      else tab.process.deliver(() => users[deed](tab));
    }
    // Counted in steps, so that the next turn tends to fall where much is going on.
    const until = scheduler.steps + random.scale(5, 600);
    await world.runUntil(() => scheduler.steps >= until, 500);
  }
}
