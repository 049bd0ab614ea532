import fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { hasCode } from '#protocol/errors';
import { snapshot, testFiles } from '../../../tests/support/files';
import { testCoreDeps } from '../../../tests/support/core-deps';
import { nodeDisk, type Disk } from '../../storage/disk';
import { USER } from '../authors';
import { parsePath as p } from '../path';
import { readText } from '../text/text-files';
import { zipFolder } from '../zip';

type Files = ReturnType<typeof testFiles>;

/** Beside the workspace, and with its name as a prefix. */
function makeOutside({ layout }: Files) {
  const outside = `${layout.workspace}-2`;
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, 'a.txt'), 'SECRET');
  fs.writeFileSync(join(outside, 'SECRET.txt'), 'SECRET');
  return outside;
}

const OPERATIONS: Record<string, (files: Files) => Promise<unknown>> = {
  read: ({ workspace }) => readText(workspace, p('temp/a.txt')),
  list: ({ workspace }) => workspace.list(p('temp')),
  replace: ({ workspace, trash }) =>
    workspace.write(p('temp/a.txt'), Buffer.from('new'), USER, {
      onReplace: (folder, path) => trash.keep(folder, path, 'replaced'),
    }),
  create: ({ workspace }) => workspace.write(p('temp/new/b.txt'), Buffer.from('new'), USER),
  'make a folder': ({ workspace }) => workspace.makeFolder(p('temp/new'), USER),
  'move out': ({ workspace }) => workspace.move(p('temp/a.txt'), p('moved.txt'), USER),
  'move in': ({ workspace }) => workspace.move(p('top.txt'), p('temp/top.txt'), USER),
  delete: ({ trash }) => trash.put(p('temp/a.txt'), USER, 'deleted'),
  upload: ({ workspace, layout }) => {
    const source = join(layout.state, 'staged');
    fs.writeFileSync(source, 'new');
    return workspace.adopt(p('temp'), [{ source, name: 'up.txt' }], { kind: 'upload' });
  },
};

describe.each(Object.entries(OPERATIONS))('S2 %s', (_name, operate) => {
  test('is refused when temp/ is a link to the outside', async () => {
    const files = testFiles({ watch: false });
    const outside = makeOutside(files);
    const before = snapshot(outside);
    files.put({ 'top.txt': 'top' });
    fs.symlinkSync(outside, files.at('temp'));
    await expect(operate(files)).rejects.toThrow('Path must be under workspace');
    expect(snapshot(outside)).toEqual(before);
  });

  test.each(['temp', 'temp/a.txt'])(
    'stays inside whichever disk call a link is swapped in for %s before',
    async (swapped) => {
      let beforeCall = () => {};
      const disk = new Proxy(nodeDisk, {
        get:
          (real, name: keyof Disk) =>
          (...args: unknown[]) => {
            beforeCall();
            return Reflect.apply(real[name], real, args);
          },
      });
      const files = testFiles({ watch: false }, testCoreDeps(undefined, { disk }));
      const outside = makeOutside(files);
      const before = snapshot(outside);

      let nth = 0;
      for (let wasSwapped = true; wasSwapped; nth++) {
        fs.rmSync(files.at(''), { recursive: true });
        fs.rmSync(join(files.layout.state, 'staged'), { force: true });
        files.put({ 'temp/a.txt': 'inside', 'top.txt': 'top' });
        let calls = 0;
        beforeCall = () => {
          if (calls++ !== nth) return;
          if (fs.existsSync(files.at(swapped))) fs.renameSync(files.at(swapped), files.at('aside'));
          fs.symlinkSync(swapped.replace('temp', outside), files.at(swapped));
        };
        const result = await operate(files).catch((error: unknown) => {
          if (!hasCode(error, 'outside-workspace', 'not-found', 'not-a-file')) throw error;
        });
        beforeCall = () => {};
        const kept = fs.existsSync(files.layout.trash) && snapshot(files.layout.trash);
        expect(JSON.stringify([result, files.tree(), kept])).not.toContain('SECRET');
        expect(snapshot(outside)).toEqual(before);
        wasSwapped = calls > nth;
      }
      expect(nth).toBeGreaterThan(2);
    },
  );
});

test('S2 a link to the outside is listed, but not searched, zipped or followed by a delete', async () => {
  const files = testFiles();
  const { workspace, trash, at } = files;
  const outside = makeOutside(files);
  files.put({ 'box/own.txt': 'own' });
  fs.symlinkSync('../../vfs-2', at('box/folder'));
  fs.symlinkSync(join(outside, 'a.txt'), at('box/file.png'));

  const links = (await workspace.list(p('box'))).filter((entry) => entry.isLink);
  expect(links).toMatchObject([0, 1].map(() => ({ kind: 'other', size: 0 })));
  expect((await workspace.findByName('secret', 10)).entries).toEqual([]);
  const zip = await buffer(zipFolder(workspace, (await workspace.stat(p('box')))!, 'box'));
  expect([zip.includes('own.txt'), zip.includes('SECRET')]).toEqual([true, false]);

  await trash.put(p('box'), USER, 'deleted');
  await trash.empty();
  expect(Object.keys(snapshot(outside))).toEqual(['SECRET.txt', 'a.txt']);
});

test('S2 links that stay inside are followed', async () => {
  const { workspace, put, at, read } = testFiles();
  put({ 'data/2026/a.txt': 'a' });
  fs.symlinkSync('2026', at('data/latest'));
  fs.symlinkSync(at('data/latest/a.txt'), at('short.txt'));
  await workspace.write(p('short.txt'), Buffer.from('edited'), USER);
  expect(read('data/2026/a.txt')).toBe('edited');
  expect(await workspace.list(p('data/latest'))).toMatchObject([{ path: 'data/latest/a.txt' }]);
});

test('S2 undo writes nothing through a link that took the place of a folder', async () => {
  const files = testFiles();
  const outside = makeOutside(files);
  const before = snapshot(outside);
  files.put({ 'temp/b.txt': 'b' });
  const turn = files.beginTurn();
  await turn.command(() => fs.rmSync(files.at('temp/b.txt')));
  await turn.finish();
  fs.rmdirSync(files.at('temp'));
  fs.symlinkSync(outside, files.at('temp'));

  const result = await files.checkpoints.undo(turn.runId);
  expect(result).toMatchObject({ restored: [], skipped: [{ path: 'temp/b.txt' }] });
  expect(snapshot(outside)).toEqual(before);
});
