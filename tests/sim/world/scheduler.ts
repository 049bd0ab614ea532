import type { Clock } from '#protocol/clock';

interface Task {
  at: number;
  run?: () => void;
}

const STEPS_PER_TURN = 32;
const realSetImmediate = setImmediate;

/** Virtual time. A step is one task, and all the promises that it settles. */
export class Scheduler implements Clock {
  steps = 0;
  #now = Date.UTC(2026, 0, 1);
  /** The next task is last. Of those due at once, the oldest goes first. */
  readonly #tasks: Task[] = [];

  now() {
    return Math.floor(this.#now);
  }

  after(ms: number, run: () => void) {
    const task: Task = { at: this.#now + ms, run };
    let place = this.#tasks.length;
    while (place > 0 && this.#tasks[place - 1].at <= task.at) place--;
    this.#tasks.splice(place, 0, task);
    return () => void (task.run = undefined);
  }

  async step() {
    let task = this.#tasks.pop();
    while (task && !task.run) task = this.#tasks.pop();
    if (!task) throw new Error('Nothing is left to run');
    this.#now = Math.max(this.#now, task.at);
    this.steps++;
    task.run!();
    // A tick comes once no promise can go on, and costs far less than a turn of the event loop.
    await (this.steps % STEPS_PER_TURN ? new Promise((go) => process.nextTick(go)) : this.settle());
  }

  /** A real turn of the event loop, in which Node also reports unhandled rejections. */
  settle() {
    return new Promise((resolve) => realSetImmediate(resolve));
  }

  /** For when no process is running. */
  skip(ms: number) {
    this.#now += ms;
  }
}

/** A tab, or one life of the server. It acts only through its tasks, so a kill stops it dead. */
export class Process implements Clock {
  isAlive = true;
  #held?: (() => void)[];

  constructor(private readonly scheduler: Scheduler) {}

  now() {
    return this.scheduler.now();
  }

  after(ms: number, run: () => void) {
    let isCancelled = false;
    const unschedule = this.scheduler.after(ms, () => this.deliver(() => isCancelled || run()));
    return () => {
      isCancelled = true;
      unschedule();
    };
  }

  /** Does `work` after a while, and gives its result or its error. */
  later<T>(ms: number, work: () => T) {
    return new Promise<void>((resolve) => this.after(ms, resolve)).then(work);
  }

  /** An event from outside. A frozen process gets it when it thaws, and a dead one never. */
  deliver(event: () => void) {
    if (this.#held) this.#held.push(event);
    else if (this.isAlive) event();
  }

  get isFrozen() {
    return this.#held !== undefined;
  }

  freeze() {
    this.#held ??= [];
  }

  thaw() {
    const event = this.#held?.shift();
    if (!event) return void (this.#held = undefined);
    if (this.isAlive) event();
    this.scheduler.after(0, () => this.thaw());
  }

  kill() {
    this.isAlive = false;
  }
}
