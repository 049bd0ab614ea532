// One seed: a few routines live through a night on which the clocks change, while files arrive, the
// server crashes and sleeps, and its clock is set. The referee knows nothing of cron or the feed.
import assert from 'node:assert/strict';
import { hasCode } from '#protocol/errors';
import type { ChangedBy } from '#protocol/history';
import { RoutineTable } from '../../server/routines/routine-table';
import type { FileState } from '../../server/workspace/catalogue/file-state';
import type { WorkspacePath } from '../../server/workspace/path';
import { Random } from '../sim/world/random';
import { World, type Chat } from './world';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const STEPS = 40;
const FOLDERS = ['in', 'in/deep', 'out'];
/** The zone, the moment, and the hours ahead of UTC before and after it. */
const CLOCK_CHANGES = [
  ['Europe/Berlin', '2026-03-29T01:00Z', 1, 2],
  ['Europe/Berlin', '2026-10-25T01:00Z', 2, 1],
  ['America/New_York', '2026-03-08T07:00Z', -5, -4],
  ['America/New_York', '2026-11-01T06:00Z', -4, -5],
  ['America/Santiago', '2026-09-06T04:00Z', -4, -3],
  ['America/Santiago', '2026-04-05T03:00Z', -3, -4],
  ['Australia/Lord_Howe', '2026-10-03T15:30Z', 10.5, 11],
  ['Australia/Lord_Howe', '2026-04-04T15:00Z', 11, 10.5],
] as const;

/** `times` and `from`, after which the next is owed, are of one kind, and `owed` of the other. */
interface Expected {
  id: string;
  when: { cron?: string; timeZone?: string; folder?: string };
  times: number[];
  from: number;
  checkedRuns: number;
  owed: Set<string>;
  given: Set<string>;
}

export type Tally = Record<string, number>;

/** Throws if a guarantee is broken. Adds what happened to `tally`. */
export async function simulate(seed: number, tally: Tally) {
  const random = new Random(seed);
  const pick = <T>(items: readonly T[]) => random.pick(items)!;
  const count = (event: string, more = 1) => (tally[event] = (tally[event] ?? 0) + more);
  const [timeZone, moment, before, after] = pick(CLOCK_CHANGES);
  const change = Date.parse(moment);
  const world = new World(random, change - random.below(3 * HOUR));
  const { entries, feed, chats } = world;
  const table = new RoutineTable(world.database);
  const expected: Expected[] = [];
  /** By file or chat: the routines that led to it. */
  const origins = new Map<string, string[]>();
  const files: string[] = [];
  /** The chats of the batches that had failed when their routine was resumed. */
  const toRedo = new Set<Chat>();
  let isEnding = false;

  /** A time of day is its first instant, or the end of the hour that was skipped. */
  function someTimes(): [cron: string, times: number[]] {
    const minute = pick([0, 15, 30, 45]);
    if (random.chance(0.3)) {
      const times = Array.from({ length: 2000 }, (_, nth) => change + (nth - 200) * 30 * MINUTE);
      return ['*/30 * * * *', times];
    }
    const wall = change + before * HOUR;
    const hour = new Date(wall + (random.below(3) - 1) * HOUR).getUTCHours();
    const hours = random.chance(0.5) ? [hour] : [hour, (hour + 5) % 24];
    const times = Array.from({ length: 40 }, (_, day) =>
      hours.map((each) => {
        const local = wall - (wall % DAY) + (day - 3) * DAY + each * HOUR + minute * MINUTE;
        const early = local - before * HOUR;
        return early < change ? early : Math.max(change, local - after * HOUR);
      }),
    );
    return [`${minute} ${hours.join(',')} * * *`, times.flat().sort((a, b) => a - b)];
  }
  const owedTime = ({ times, from }: Expected) => times.find((time) => time > from) ?? Infinity;

  async function put({ id, when }: Expected, paused = false) {
    await world.routines?.put(id, { name: id, prompt: id, when, paused }).catch(world.note);
  }

  async function setPaused(routine: Expected, paused: boolean) {
    checkRuns();
    const wasPaused = table.get(routine.id).paused;
    const failed = table
      .runsOf(routine.id)
      .flatMap(({ problem, conversationId }) => (problem ? chats.get(conversationId)! : []))
      .filter(({ fileIds, runId }) => fileIds[0] && table.findRun('', runId));
    await put(routine, paused);
    if (!wasPaused || table.get(routine.id).paused) return;
    routine.from = world.now;
    for (const chat of failed) toRedo.add(chat);
  }

  const watching = (path: string) =>
    expected.filter(({ when }) => path.startsWith(`${when.folder}/`));

  /** With `chat`, its run wrote the file, or only seems to have if that is `uncertain`. */
  function create(folder: string, by: ChangedBy, chat?: Chat, uncertain = false) {
    const path = `${folder}/${files.length}` as WorkspacePath;
    const state: FileState = { kind: 'file', version: path, changedAt: 1, size: 1, mode: 0o644 };
    const id = entries.put(path, state);
    const origin = origins.get(chat?.id ?? '') ?? [];
    files.push(id);
    origins.set(id, origin);
    for (const rule of by === 'undo' ? [] : watching(path)) {
      if (uncertain || !origin.includes(rule.id)) rule.owed.add(id);
      else count('own outputs left alone');
    }
    world.record({ path, after: state }, id, by, { runId: chat?.runId, uncertain });
    return id;
  }

  function move(from: string, to: string) {
    const [path, movedTo] = [from, to] as WorkspacePath[];
    const { state } = entries.get(path!)!;
    world.record({ path, before: state, movedTo }, entries.move(path!, movedTo!), 'user');
  }

  world.delivered.on((chat) => {
    const { owed, given, id } = expected.find((each) => each.id === chat.routineId)!;
    for (const fileId of chat.fileIds) {
      const path = entries.byId(fileId)?.path;
      if (!owed.has(fileId)) world.note(new Error(`R5 ${id} was started by ${path}`));
      if (given.has(fileId)) world.note(new Error(`R4 ${id} got ${path} twice`));
      if (world.unfinished.has(fileId)) world.note(new Error(`R4 ${path} was not complete`));
      given.add(fileId);
    }
    origins.set(chat.id, [...(origins.get(chat.fileIds[0] ?? '') ?? []), id]);
    count('files given', chat.fileIds.length);
  });

  world.started.on((chat) => {
    if (toRedo.delete(chat)) count('failed batches done again');
    const running = [...chats.values()].filter((c) => c.routineId === chat.routineId && !c.outcome);
    if (running.length > 1) world.note(new Error(`R3 ${chat.routineId} overlaps itself`));
    world.after(Math.round(random.scale(100, isEnding ? 1000 : 60_000)), () => {
      const isQuiet = random.chance(0.3);
      if (!isQuiet) create(pick(FOLDERS), 'agent', chat);
      const outcome = isEnding ? 'done' : pick(['done', 'done', 'done', 'asked', 'failed']);
      world.end(chat, outcome, isQuiet ? 'Nothing to report' : 'News');
    });
  });

  function checkRuns() {
    assert.ifError(world.errors[0]);
    for (const routine of expected) {
      const runs = table.runsOf(routine.id).reverse();
      for (const { dueAt, at, late } of runs.slice(routine.checkedRuns)) {
        if (!dueAt) continue;
        assert.equal(dueAt, owedTime(routine), `R1 R2 ${routine.when.cron} skipped or doubled`);
        assert(at >= dueAt, 'R1 a run came early');
        assert(late || at - dueAt <= MINUTE, 'R1 a late run was not marked');
        count(late ? 'late runs' : 'punctual runs');
        if (Math.abs(dueAt - change) < HOUR) count('runs within an hour of a clock change');
        routine.from = at;
      }
      routine.checkedRuns = runs.length;
    }
  }

  /** With no faults, all that is owed must be done. A loop of routines would never get there. */
  async function catchUp() {
    world.risk = 0;
    if (!world.routines) world.start();
    const began = world.now;
    const isBehind = (routine: Expected) =>
      !table.get(routine.id).paused &&
      (owedTime(routine) <= began ||
        [...routine.owed].some((id) => !routine.given.has(id) && !world.unfinished.has(id)) ||
        [...table.openRuns(), ...toRedo].some(({ routineId }) => routineId === routine.id));
    do {
      await world.pass(31_000);
      checkRuns();
      const behind = expected.filter(isBehind).map(({ when }) => JSON.stringify(when));
      assert(world.now - began < HOUR, `R1 R4 R7 something was missed by ${behind}`);
    } while (expected.some(isBehind));
  }

  const actions: Record<string, () => unknown> = {
    waits: () => world.pass(Math.round(random.scale(100, 2 * MINUTE))),
    'sleeps until just before a time': () => {
      const next = Math.min(
        ...expected.flatMap(({ times }) => times.find((t) => t > world.now) ?? []),
      );
      world.now = Math.max(world.now, next - random.below(MINUTE));
      return world.pass(2 * MINUTE);
    },
    sleeps: () => (world.now += Math.round(random.scale(1000, 6 * HOUR))),
    'clock set back': () => (world.now -= Math.round(random.scale(1000, 2 * HOUR))),
    crashes: () => {
      world.crash();
      world.now += Math.round(random.scale(1000, 6 * HOUR));
    },
    uploads: () => {
      const many = random.chance(0.02) ? 300 : Math.round(random.scale(1, 5));
      const folder = pick(FOLDERS);
      for (let nth = 0; nth < many; nth++) create(folder, 'upload');
    },
    'slow writes': () => world.unfinished.add(create(pick(FOLDERS), 'outside')),
    'writes finished': () => world.unfinished.clear(),
    'files in doubt': () => {
      const chat = [...chats.values()].find(({ outcome }) => !outcome);
      if (chat && origins.get(chat.id)!.length < 5) create(pick(FOLDERS), 'agent', chat, true);
    },
    undos: () => create(pick(FOLDERS), 'undo'),
    renames: () => {
      const { path } = entries.byId(pick(files))!;
      move(path, `${path}'`);
    },
    'folders moved in': () => {
      const [from, to] = ['away', pick(FOLDERS)].map((folder) => `${folder}/f${files.length}`);
      entries.put(from as WorkspacePath, { kind: 'folder', mode: 0o755 });
      const id = create(from!, 'outside');
      move(from!, to!);
      for (const rule of watching(to!)) rule.owed.add(id);
    },
    'pauses and resumes': () => setPaused(pick(expected), random.chance(0.3)),
    'runs by hand': () =>
      world.routines
        ?.runNow(pick(expected).id)
        .catch((error) => hasCode(error, 'conflict') || world.note(error)),
    'outages longer than the feed': async () => {
      if (random.chance(0.8)) return;
      await catchUp();
      await put(expected[0]!, table.get(expected[0]!.id).paused);
      world.crash();
      create(pick(FOLDERS), 'outside');
      feed.giveUpBefore(Infinity);
      world.start();
      await world.pass(1000);
    },
  };

  world.start();
  for (const folder of FOLDERS) {
    entries.put(folder as WorkspacePath, { kind: 'folder', mode: 0o755 });
    create(folder, 'outside');
  }
  for (let nth = 2 + random.below(4); nth > 0; nth--) {
    const [cron, times] = nth === 1 || (nth > 2 && random.chance(0.4)) ? someTimes() : [];
    const when = cron ? { cron, timeZone } : { folder: pick(FOLDERS) };
    const [owed, given] = [new Set<string>(), new Set<string>()];
    const from = world.now;
    expected.push({ id: `r${nth}`, when, times: times ?? [], from, checkedRuns: 0, owed, given });
    await put(expected.at(-1)!);
  }

  const names = Object.keys(actions);
  const risk = pick([0, 0.02, 0.1]);
  for (let step = 0; step < STEPS; step++) {
    world.risk = risk;
    if (!world.routines && random.chance(0.6)) world.start();
    const name = random.chance(0.3) ? pick(names.slice(0, 2)) : pick(names);
    await actions[name]!();
    await world.pass(0);
    count(name);
    checkRuns();
  }

  isEnding = true;
  world.unfinished.clear();
  await catchUp();
  await setPaused(pick(expected), true);
  // Three restarts during one run count as a failure, which may pause a routine even now.
  while (table.all().some(({ paused }) => paused)) {
    for (const routine of expected) await setPaused(routine, false);
    await catchUp();
  }
  assert.equal(toRedo.size, 0, 'R7 a failed batch was left out');
  const runs = expected.flatMap(({ id }) => table.runsOf(id));
  assert.deepEqual(
    runs.map(({ conversationId }) => conversationId).sort(),
    [...chats.keys()].sort(),
    'R7 each run has one chat',
  );
  for (const { conversationId, outcome, problem, continued } of runs) {
    const chat = chats.get(conversationId)!;
    const hasFailed = outcome === 'failed' || outcome === 'interrupted';
    assert.equal(outcome, chat.outcome, 'R7 a run ends as its chat did');
    assert.equal(!!problem, hasFailed, 'R7 a failure is reported');
    assert.equal(!!chat.quiet, outcome === 'done' && !continued && chat.said !== 'News', 'R8');
    count(continued ? 'runs continued' : 'runs not continued');
  }
  count('failed writes', world.faults);
  world.crash();
}
