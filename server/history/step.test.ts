import { expect, test } from 'vitest';
import { testFiles } from '../../tests/support/files';
import { readAt } from '../storage/durable';
import type { FileContent } from './step';

async function textOf(content?: FileContent) {
  const file = await content?.open();
  return file && (await readAt(file, 0, content!.size).finally(() => file.close())).toString();
}

test('a step says what it wrote, and one undo takes a rewrite of that too', async () => {
  const { put, sh, tree, beginTurn, checkpoints } = testFiles();
  put({ 'a.txt': 'one', 'moved.txt': 'same' });
  const before = tree();
  const turn = beginTurn();
  const step = async (script: string) =>
    (await checkpoints.step(turn.runId, () => turn.command(() => sh(script)))).written;

  await step('printf two > a.txt');
  expect(await step('true')).toEqual([]);
  const written = await step('printf three > a.txt; printf new > b.txt; mv moved.txt c.txt');
  expect(written.map(({ path }) => path)).toEqual(['a.txt', 'b.txt']);
  expect(await Promise.all(written.map((file) => textOf(file.before)))).toEqual(['two', undefined]);
  expect(await textOf(written[0])).toBe('three');

  await written[0]!.rewrite(Buffer.from('four'));
  expect(tree()['a.txt']).toBe('four');
  await turn.finish();
  await checkpoints.undo(turn.runId);
  expect(tree()).toEqual(before);
});
