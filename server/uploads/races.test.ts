// Orders of events that the simulation meets only once in thousands of seeds.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { systemClock } from '#protocol/clock';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { HashIndex } from '../workspace/index/hash-index';
import { parsePath } from '../workspace/path';
import type { UploadDeps } from './deps';
import { DroppedFolders } from './dropped-folders';
import { Duplicates } from './duplicates';
import { UploadRecords } from './records';
import { takeBack } from './take-back';

async function withOneFile() {
  const core = testCoreDeps();
  const files = testFiles({}, core);
  files.put({ 'temp/a.txt': 'same' });
  const index = new HashIndex(core, files.workspace);
  const [file] = await index.all();
  return { ...files, core, index, file: file!, records: new UploadRecords(core.database) };
}

test('U6 two uploads that meet one duplicate at once both find it', async () => {
  const { workspace, index, records, file } = await withOneFile();
  const duplicates = new Duplicates(workspace, index, records.effects);

  const found = await Promise.all(
    ['b', 'c'].map((id) =>
      duplicates.find(id, { path: parsePath(`temp/${id}.txt`), content: file }),
    ),
  );

  expect(found.map((duplicate) => duplicate?.fileId)).toEqual([file.fileId, file.fileId]);
});

test('U7 a folder that one scan misses is not taken for deleted', async () => {
  const { workspace, at } = await withOneFile();
  const { path, version } = (await workspace.describe(parsePath('temp')))!;
  const away = join(scratchFolder(), 'away');
  fs.renameSync(at('temp'), away);
  const catchUp = workspace.catalogue.catchUp.bind(workspace.catalogue);
  vi.spyOn(workspace.catalogue, 'catchUp').mockImplementationOnce(() =>
    catchUp().finally(() => fs.renameSync(away, at('moved'))),
  );

  expect(await workspace.follow(path, version)).toMatchObject({ path: 'moved' });
});

test('U10 a file stays for an upload that was recorded before the one that made it', async () => {
  const { core, workspace, trash, index, records, file, read } = await withOneFile();
  const { path, fileId, version } = file;
  const droppedFolders = new DroppedFolders(core.database, workspace, records.effects, systemClock);
  records.effects.note({ uploadId: 'relies' }, version, { path, fileId });
  records.effects.note({ uploadId: 'made' }, version, { path, fileId, isNew: true });

  await takeBack({ workspace, trash, index, records, droppedFolders } as UploadDeps, ['made'], []);

  expect(read('temp/a.txt')).toBe('same');
});
