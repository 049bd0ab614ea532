// A play is a scripted story in the simulation. Its seeds vary only the timing.
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/core-deps';
import { simulate, type Play } from './simulate';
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
