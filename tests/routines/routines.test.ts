import { expect, test } from 'vitest';
import type { WorkspacePath } from '../../server/workspace/path';
import { Random } from '../sim/world/random';
import { simulate, type Tally } from './simulate';
import { World } from './world';

test.for([
  ['40 seeds', 40],
  ['200 seeds @soak', 200],
] as const)(
  'R1 R2 R3 R4 R5 R7 R8 hold through crashes, sleep and clock changes, in %s',
  { timeout: 180_000 },
  async ([, seeds]) => {
    const tally: Tally = {};
    for (let seed = 1; seed <= seeds; seed++) {
      await expect(
        simulate(seed, tally),
        `npm run sim:routines -- ${seed}`,
      ).resolves.toBeUndefined();
    }
    const proofs = [
      'punctual runs',
      'late runs',
      'runs within an hour of a clock change',
      'runs continued',
      'files given',
      'failed batches done again',
      'own outputs left alone',
      'failed writes',
    ];
    expect(proofs.filter((proof) => !(tally[proof]! > seeds / 2))).toEqual([]);
  },
);

test('R4 a waiting file is not lost if its folder is renamed while it is looked at', async () => {
  const world = new World(new Random(1), 0);
  const { entries } = world;
  const [inbox, post, path] = ['inbox', 'post', 'inbox/a'] as WorkspacePath[];
  const folder = { kind: 'folder', mode: 0o755 } as const;
  const file = { kind: 'file', version: '1', changedAt: 1, size: 1, mode: 0o644 } as const;
  world.start();
  entries.put(inbox!, folder);
  await world.routines!.put('r', { name: 'r', prompt: 'r', when: { folder: inbox } });
  const id = entries.put(path!, file);
  world.record({ path, after: file }, id, 'upload');
  world.onLook = () => {
    if (!entries.get(inbox!)) return;
    const moved = entries.move(inbox!, post!);
    world.record({ path: inbox, before: folder, movedTo: post }, moved, 'outside');
  };

  await world.pass(60_000);

  expect([...world.chats.values()]).toMatchObject([{ fileIds: [id] }]);
  expect(world.errors).toEqual([]);
});
