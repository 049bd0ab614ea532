import { Emitter } from '#protocol/emitter';
import { newId } from '#protocol/schema';
import type { Platform } from './platform';
import type { UploadProgress } from './uploads/progress';
import type { Applied } from './view';

/** How often a tab shows that it lives, renews its lease and looks for changes that it missed. */
export const TICK_MS = 1500;
/** A tab that has been silent this long is taken for closed or frozen. */
export const ABSENCE_MS = 3 * TICK_MS;
/** How long a new tab waits for the others to answer its greeting. */
export const ROLL_CALL_MS = 300;

/** An older and a newer app may be open at once, so unknown news must stay harmless. */
export type News =
  | { type: 'greeting' | 'present' | 'leaving' | 'ledger' | 'lease' }
  | { type: 'progress'; progress: UploadProgress }
  | { type: 'applied'; applied: Applied };

/** The other tabs of this device: who is there, and what they report. */
export class Tabs {
  readonly id = newId();
  readonly startedAt: number;
  readonly heard = new Emitter<News>();
  readonly #lastHeard = new Map<string, number>();

  constructor(private readonly platform: Platform) {
    this.startedAt = platform.clock.now();
    platform.channel.received.on((message) => {
      const { from, ...news } = message as News & { from: string };
      this.#lastHeard.set(from, news.type === 'leaving' ? -Infinity : platform.clock.now());
      if (news.type === 'greeting') this.tell({ type: 'present' });
      this.heard.emit(news);
    });
    this.tell({ type: 'greeting' });
  }

  tell(news: News): void {
    this.platform.channel.post({ ...news, from: this.id });
  }

  isAlive(tabId: string): boolean {
    if (tabId === this.id) return true;
    const now = this.platform.clock.now();
    const lastHeard = this.#lastHeard.get(tabId);
    if (lastHeard === undefined) return now - this.startedAt < ROLL_CALL_MS;
    return now - lastHeard < ABSENCE_MS;
  }
}
