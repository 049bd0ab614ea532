// The history as it ships, on a small disk of its own, with a fault that strikes at a chosen call.
import fs from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { Emitter } from '#protocol/emitter';
import { AllowedFileExtensions } from '#protocol/extensions';
import { MiB } from '#protocol/limits';
import { openFiles, type FilesOptions } from '../../server/open-files';
import { openDatabase } from '../../server/storage/database';
import { nodeDisk, type Disk } from '../../server/storage/disk';
import { layoutOf, type Layout } from '../../server/storage/layout';
import { Reserve } from '../../server/storage/reserve';
import { Settings } from '../../server/storage/settings';
import { WriteGuard } from '../../server/storage/write-guard';

/** `flood` is a program that goes on writing, and so takes what the reserve gives back too. */
export type Fault = 'crash' | 'full' | 'flood';

const FILLING = Buffer.alloc(MiB);
const log = pino({ level: 'silent' });

export class Machine {
  readonly layout: Layout;
  files!: ReturnType<typeof openFiles>;
  /** The fault that has struck, until `recover`. */
  struck?: Fault;
  #due?: { fault: Fault; calls: number };
  #closeDatabase?: () => void;

  constructor(
    dir: string,
    private readonly options: FilesOptions,
  ) {
    this.layout = layoutOf(dir);
    fs.mkdirSync(this.layout.workspace, { recursive: true });
    fs.mkdirSync(this.layout.state);
  }

  async start() {
    const { layout } = this;
    const reserve = new Reserve(layout.state);
    const draw = reserve.draw.bind(reserve);
    draw();
    const opened = openDatabase(layout.database);
    this.#closeDatabase = () => opened.close();
    await reserve.refill();
    // Every commit draws first, so this is where one can be cut off.
    reserve.draw = () => {
      const wasFull = draw();
      this.#onCall();
      return wasFull;
    };
    const guard = new WriteGuard(layout, opened, reserve);
    const database = guard.guarded();
    const [extensions, { beforeWrite }] = [() => new AllowedFileExtensions(), guard];
    const core = { layout, database, beforeWrite, extensions, log, disk: this.#disk() };
    const settings = new Settings(database);
    this.files = openFiles({ ...core, settings, notices: new Emitter() }, this.options);
  }

  async stop() {
    await this.files.close();
    this.#closeDatabase?.();
  }

  /** The fault strikes after this many more commits and changes to the disk. */
  arm(fault: Fault, calls: number) {
    this.#due = { fault, calls };
  }

  /** Starts again if need be, on the disk as full as it is, and then makes room. */
  async recover({ restart = false } = {}) {
    const { struck } = this;
    this.#due = undefined;
    if (struck === 'crash' || (struck === 'full' && restart)) {
      this.struck = 'crash';
      await this.stop();
      this.struck = undefined;
      await this.start();
    }
    this.struck = undefined;
    fs.rmSync(this.#filler, { force: true });
    await new Reserve(this.layout.state).refill();
    await this.files.history.catalogue.catchUp();
    await this.files.history.recorder.fill();
  }

  get #filler() {
    return join(this.layout.dir, 'filler');
  }

  /** After a crash nothing more gets through, so the process's clean-up has no effect either. */
  #onCall() {
    if (this.#due && this.#due.calls-- === 0) {
      this.struck = this.#due.fault;
      if (this.struck === 'full') this.#fill();
    }
    if (this.struck === 'crash') throw new Error('The process is dead');
    if (this.struck === 'flood') this.#fill();
  }

  #fill() {
    try {
      for (;;) fs.appendFileSync(this.#filler, FILLING);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  }

  #disk(): Disk {
    const changing = [
      'mkdir',
      'link',
      'symlink',
      'rename',
      'unlink',
      'rmdir',
      'chmod',
      'copyFile',
    ] as const;
    const wrapped = changing.map((name) => [
      name,
      async (...values: unknown[]) => {
        this.#onCall();
        return (await Reflect.apply(nodeDisk[name], undefined, values)) as unknown;
      },
    ]);
    return { ...nodeDisk, ...Object.fromEntries(wrapped) } as Disk;
  }
}
