import type { Restored } from '#protocol/backups';
import type { Setting, Settings } from './settings';

export interface StoredRestore extends Restored {
  /** The history may hold copies that this database has no record of. */
  hasStrays?: boolean;
}

/** The last time that the database went back to an earlier state. */
export function lastRestore(settings: Settings): Setting<StoredRestore | null> {
  return settings.define<StoredRestore | null>('restored', null);
}
