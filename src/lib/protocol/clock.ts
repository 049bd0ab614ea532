import type { Unsubscribe } from './emitter';

/** Time as the sync code is handed it, so that a simulation can run it. */
export interface Clock {
  now(): number;
  after(ms: number, run: () => void): Unsubscribe;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

export function every(clock: Clock, ms: number, run: () => void): Unsubscribe {
  const tick = (): void => {
    cancel = clock.after(ms, tick);
    run();
  };
  let cancel = clock.after(ms, tick);
  return () => cancel();
}

/** One pending call at most: setting it again replaces the last. */
export class Timer {
  #cancel?: Unsubscribe;

  constructor(
    private readonly clock: Clock,
    private readonly run: () => void,
  ) {}

  set(ms: number): void {
    this.clear();
    this.#cancel = this.clock.after(ms, () => {
      this.#cancel = undefined;
      this.run();
    });
  }

  setIfIdle(ms: number): void {
    if (!this.#cancel) this.set(ms);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
