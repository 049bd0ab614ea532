import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readdirSync, rmSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { openSqlite, type Database } from '../../server/storage/sqlite';
import { expect, test } from 'vitest';
import type { ServerProcess } from '../support/server';
import { BLOCK, connect, servedHash, sha256 } from '../support/sync-client';
import { testServer } from '../support/test-server';

const HOUR = 60 * 60 * 1000;

/** Kills the server, does `harm`, and starts it again. */
async function afterCrash(server: ServerProcess, harm: (database: Database) => void) {
  await server.kill();
  const database = openSqlite(server.layout.database);
  harm(database);
  database.close();
  return connect(await server.start());
}

function overwrite(path: string, at: number) {
  const file = openSync(path, 'r+');
  writeSync(file, 'damage', at);
  closeSync(file);
}

test('U3 a partial goes on from its last sound byte, or from the start after 7 idle days', async () => {
  const server = await testServer();
  const staged = BLOCK + 1000;
  const resumesAt = {
    sound: staged,
    short: BLOCK + 10,
    'damaged-block': 0,
    'damaged-tail': staged,
    removed: 0,
    'nearly-expired': staged,
    expired: 0,
  };
  const files = Object.keys(resumesAt).map((id) => ({ id, content: randomBytes(BLOCK + 2000) }));
  const before = await connect(server);
  await Promise.all(
    files.map(({ id, content }) => before.start(id, content, { id }).stage(staged)),
  );

  const client = await afterCrash(server, (database) => {
    const at = (id: string) => join(server.layout.staging, id);
    truncateSync(at('short'), BLOCK + 10);
    overwrite(at('damaged-block'), 100);
    overwrite(at('damaged-tail'), BLOCK + 100);
    rmSync(at('removed'));
    const age = database.prepare('UPDATE uploads SET touched_at = touched_at - ? WHERE id = ?');
    age.run(7 * 24 * HOUR - HOUR, 'nearly-expired');
    age.run(7 * 24 * HOUR, 'expired');
  });
  expect(readdirSync(server.layout.staging)).not.toContain('expired');

  for (const { id, content } of files) {
    let upload = client.start(id, content, { id });
    expect(await upload.resumedAt, id).toBe(resumesAt[id]);
    if (id === 'damaged-tail') {
      // An unfinished block has no hash of its own, so the damage shows once it is whole.
      expect((await upload.finish()).code).toBe('hash-mismatch');
      upload = client.start(id, content, { id });
      expect(await upload.resumedAt).toBe(BLOCK);
    }
    await upload.finish();
    expect(await servedHash(server, `temp/${id}`), id).toBe(sha256(content));
  }
  expect(readdirSync(server.layout.staging)).toEqual([]);
});

test('U6 a lost or wrong hash index is rebuilt from the folder, and never believed', async () => {
  const server = await testServer();
  const before = await connect(server);
  await before.upload('a.txt', 'first');
  await before.upload('b.txt', 'other', { folder: { id: 'drop', name: 'folder' } });
  const index = { 'temp/a.txt': sha256('first'), 'temp/folder/b.txt': sha256('other') };

  let client = await afterCrash(server, (database) => database.exec('DELETE FROM catalogue'));
  expect(await server.json('GET', '/api/hash-index')).toEqual(index);
  expect(await client.upload('a.txt', 'first')).toMatchObject({ path: 'temp/a.txt' });
  expect(client.sentBytes).toBe(0);

  // Every row now claims the content of the next upload.
  client = await afterCrash(server, (database) => {
    database
      .prepare(`UPDATE catalogue SET state = json_replace(state, '$.hash', substr(?, 8))`)
      .run(sha256('third'));
  });
  expect(await client.upload('c.txt', 'third')).toMatchObject({ path: 'temp/c.txt' });
  expect(await server.json('POST', '/api/hash-index/rebuild')).toEqual({
    ...index,
    'temp/c.txt': sha256('third'),
  });
});
