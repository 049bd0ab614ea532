import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import type { Fence } from '#protocol/messages';
import { newId } from '#protocol/schema';
import type { LeaseRecord } from '$lib/store/records';
import { transact } from '$lib/store/transaction';
import type { Platform } from './platform';
import { ABSENCE_MS, type Tabs } from './tabs';

/** Which tab sends (C6). It only saves work: ids and the server's fence keep the result right. */
export class Lease {
  readonly changed = new Emitter();
  isHeld = false;
  /** Absent where storage cannot record a lease. The tab then sends without one. */
  fence?: Fence;
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly platform: Platform,
    private readonly tabs: Tabs,
  ) {}

  /** Renews the lease, or takes it if its holder is gone. */
  renew(): Promise<void> {
    return this.#claim(false);
  }

  /** For the tab in which the user acts: the holder may be in the background, about to freeze. */
  seize(): Promise<void> {
    return this.#claim(true);
  }

  #claim(force: boolean): Promise<void> {
    return this.#oneAtATime(async () => {
      const lease = await this.#record(force).catch(() => undefined);
      const isHeld = !lease || lease.tabId === this.tabs.id;
      const fence = lease && isHeld ? { device: lease.device, epoch: lease.epoch } : undefined;
      if (isHeld === this.isHeld && fence?.epoch === this.fence?.epoch) return;
      this.isHeld = isHeld;
      this.fence = fence;
      if (fence) this.tabs.tell({ type: 'lease' });
      this.changed.emit();
    });
  }

  #record(force: boolean): Promise<LeaseRecord> {
    return transact(this.platform.store, ['meta'], async (transaction) => {
      const meta = transaction.objectStore('meta');
      const now = this.platform.clock.now();
      const last = (await meta.get('lease')) as LeaseRecord | undefined;
      const isOurs = last?.tabId === this.tabs.id;
      const isValid = last && last.expiresAt > now && this.tabs.isAlive(last.tabId);
      if (isValid && !isOurs && !force) return last;
      const lease: LeaseRecord = {
        device: last?.device ?? newId(),
        // From the clock, so that it still rises after a power cut has undone the last write.
        epoch: isOurs ? last.epoch : Math.max(Math.floor(now), (last?.epoch ?? 0) + 1),
        tabId: this.tabs.id,
        expiresAt: now + ABSENCE_MS,
      };
      await meta.put(lease, 'lease');
      return lease;
    });
  }
}
