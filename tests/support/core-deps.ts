import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { Emitter } from '#protocol/emitter';
import { AllowedFileExtensions } from '#protocol/extensions';
import { openDatabase } from '../../server/storage/database';
import { nodeDisk } from '../../server/storage/disk';
import type { CoreDeps } from '../../server/storage/core-deps';
import { layoutOf } from '../../server/storage/layout';
import { Settings } from '../../server/storage/settings';

/** A folder that is removed when the running Vitest test ends. */
export function scratchFolder(parent = tmpdir()) {
  const dir = realpathSync(mkdtempSync(join(parent, 'holdall-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Real disk and SQLite. Pass the folder of an earlier call to act out a restart. */
export function testCoreDeps(dir = scratchFolder(), overrides: Partial<CoreDeps> = {}) {
  const layout = layoutOf(dir);
  const database = openDatabase(layout.database);
  onTestFinished(() => void database.close());
  return {
    layout,
    disk: nodeDisk,
    database,
    beforeWrite: () => undefined,
    settings: new Settings(database),
    extensions: () => new AllowedFileExtensions(),
    notices: new Emitter(),
    log: pino({ level: 'silent' }),
    ...overrides,
  } satisfies CoreDeps;
}
