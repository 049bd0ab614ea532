import { Referee } from '../referee/referee';
import { Host } from './host';
import { restartNumbering } from './inodes';
import type { Link } from './link';
import { Random } from './random';
import { Scheduler } from './scheduler';
import { Device } from './tab';

/** Blocks are small to keep a run cheap. The largest takes several frames, and gets deflated. */
const BLOCK_SIZES = [256, 256, 1024, 20_000];

/** One server and two devices, and all that a run knows of them. */
export class World {
  readonly scheduler = new Scheduler();
  readonly links = new Set<Link>();
  /** What is still to be done to frames and replies, on whichever link carries the next. */
  readonly tampering = { flips: 0, lostReplies: 0 };
  readonly random: Random;
  readonly blockBytes: number;
  readonly referee = new Referee(this);
  readonly host: Host;
  readonly devices: Device[];

  constructor(
    seed: number,
    readonly scratch: string,
  ) {
    restartNumbering();
    this.random = new Random(seed);
    this.blockBytes = this.random.pick(BLOCK_SIZES)!;
    this.host = new Host(this);
    this.devices = ['laptop', 'phone'].map((name) => new Device(name, this));
    this.host.crashed.on(() => this.links.forEach((link) => link.loseServer()));
  }

  /** The tabs in which the app has started. */
  get tabs() {
    return this.devices.flatMap(({ tabs }) => [...tabs]).filter(({ engine }) => engine);
  }

  /** Runs until `isDone`, checking after every step. False if `ms` pass first. */
  async runUntil(isDone: () => boolean, ms: number) {
    let isLate = false;
    const cancel = this.scheduler.after(ms, () => (isLate = true));
    while (!isLate && !isDone()) {
      await this.scheduler.step();
      this.referee.checkStep();
    }
    cancel();
    return !isLate;
  }

  async runFor(ms: number) {
    await this.runUntil(() => false, ms);
  }

  /** Runs until a promise of the simulated world settles. */
  async resultOf<T>(promise: Promise<T>) {
    let isSettled = false;
    const settle = () => (isSettled = true);
    promise.then(settle, settle);
    if (!(await this.runUntil(() => isSettled, 60_000))) throw new Error('It never settled');
    return promise;
  }
}
