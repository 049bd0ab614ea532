// A play is a scripted story in the simulation. Its seeds vary only the timing.
import { expect, test } from 'vitest';
import { versionOf } from '../../server/workspace/entries';
import { scratchFolder } from '../support/core-deps';
import { simulate, type Play } from './simulate';
import type { Users } from './users';
import { statsOf } from './world/disk';
import { LAYOUT } from './world/host';
import type { Tab } from './world/tab';
import type { World } from './world/world';

export function testPlay(title: string, seeds: number, play: Play) {
  test(title, async () => {
    const scratch = scratchFolder();
    for (let seed = 1; seed <= seeds; seed++) {
      expect((await simulate(seed, scratch, play)).failure, `seed ${seed}`).toBeUndefined();
    }
  });
}

export async function until(world: World, condition: () => unknown) {
  expect(await world.runUntil(() => Boolean(condition()), 30_000), String(condition)).toBe(true);
}

export const chipsOf = (tab: Tab) => tab.engine!.view().chips;
export const landed = ({ referee }: World) => referee.tally['uploads landed'] ?? 0;

export const at = (path: string) => `${LAYOUT.workspace}/${path}`;
export const versionAt = ({ host }: World, path: string) =>
  versionOf(statsOf(host.fs.find(at(path))!) as never);
export const tree = ({ referee }: World) =>
  Object.fromEntries(referee.files.visible.map(([path, { content }]) => [path, content]));

export async function upload(world: World, users: Users, path: string, content: string) {
  const before = landed(world);
  users.drop(world.tabs[0], [path], content);
  await until(world, () => landed(world) > before);
}
