import type { Logger } from 'pino';
import type { Emitter } from '#protocol/emitter';
import type { AllowedFileExtensions } from '#protocol/extensions';
import type { Notice } from '#protocol/notices';
import type { Database } from './sqlite';
import type { Disk } from './disk';
import type { Layout } from './layout';
import type { Settings } from './settings';

/** What every part of the server is handed. */
export interface CoreDeps {
  layout: Layout;
  disk: Disk;
  database: Database;
  /** Makes room on a full disk, and throws if the state folder is gone. `database` calls it too. */
  beforeWrite: () => void;
  settings: Settings;
  /** The policy in force at this moment. */
  extensions: () => AllowedFileExtensions;
  /** Whatever is emitted here reaches every open app. */
  notices: Emitter<Notice>;
  log: Logger;
}
