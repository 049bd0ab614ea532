import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than the gaps in an upload that comes fast enough to want the processor. */
const LINGER_MS = 200;
const LONGEST_WAIT_MS = 5000;

/** Work that someone is waiting for, to which work in the background gives way. */
export class Rush {
  #endsAt = 0;
  #over?: Promise<void>;

  prolong(): void {
    this.#endsAt = performance.now() + LINGER_MS;
  }

  get isOn(): boolean {
    return performance.now() < this.#endsAt;
  }

  /** Resolves after five seconds at most, so that nothing is put off for good. */
  over(): Promise<void> {
    return (this.#over ??= this.#wait().finally(() => (this.#over = undefined)));
  }

  async #wait(): Promise<void> {
    const until = performance.now() + LONGEST_WAIT_MS;
    while (this.isOn && performance.now() < until) await sleep(LINGER_MS / 4);
  }
}
