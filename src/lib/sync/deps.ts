import type { Ledger } from '$lib/store/ledger';
import type { Connection } from './connection';
import type { Lease } from './lease';
import type { Platform } from './platform';
import type { Tabs } from './tabs';

/** What the parts of one tab's engine share. */
export interface EngineDeps {
  platform: Platform;
  ledger: Ledger;
  tabs: Tabs;
  lease: Lease;
  connection: Connection;
}
