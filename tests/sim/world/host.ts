import { Emitter } from '#protocol/emitter';
import { AllowedFileExtensions } from '#protocol/extensions';
import { openAgent, type Agent } from '../../../server/agent/agent';
import { openSqlite, type Database, type Statement } from '../../../server/storage/sqlite';
import type { CoreDeps } from '../../../server/storage/core-deps';
import { layoutOf } from '../../../server/storage/layout';
import { MIGRATIONS } from '../../../server/storage/migrations';
import { Settings } from '../../../server/storage/settings';
import { Fences, type SyncDeps } from '../../../server/transport/socket/peer';
import { FileOperations } from '../../../server/transport/socket/file-operations';
import { Operations } from '../../../server/transport/socket/operations';
import { openUploads } from '../../../server/uploads/open-uploads';
import { openFiles } from '../../../server/open-files';
import { NO_OBSERVER } from '../../support/no-observer';
import type { Workspace } from '../../../server/workspace/workspace';
import { diskFor, fail } from './disk';
import { FileSystem } from './file-system';
import type { Node } from './inodes';
import { Process } from './scheduler';
import type { World } from './world';

export const LAYOUT = layoutOf('/holdall');

/** No model is connected, so a run takes its message and ends without calling a tool. */
const NO_TOOLS = { tools: [], approvals: { pending: () => [], changed: { on() {} } } };

/** The machine that the shipped server runs on. Its disk and database outlast the server. */
export class Host {
  readonly fs = new FileSystem();
  readonly database = openSqlite(':memory:');
  readonly openNodes = new Map<number, Node>();
  readonly crashed = new Emitter();
  readonly diskMs: number;
  process!: Process;
  /** Set while the server is listening. */
  server?: SyncDeps & { agent: Agent };
  failingSyncs = 0;
  /** Changes to the workspace that are under way, perhaps between their check and their rename. */
  changing = 0;
  /** Runs just before the server's nth write from now, to a file or to the database. */
  trap?: { writes: number; spring: () => void };
  #closeFiles?: () => Promise<void>;

  constructor(readonly world: World) {
    this.diskMs = world.random.scale(0.1, 3);
    this.database.exec(MIGRATIONS.join('\n'));
    this.fs.makeFolder(LAYOUT.state);
    this.fs.makeFolder(LAYOUT.workspace, world.random.chance(0.25) ? 'other' : undefined);
  }

  boot() {
    const booting = this.#open();
    const { process } = this;
    booting.catch((error: Error) => {
      this.world.referee.require(!process.isAlive, `The server did not start: ${error.stack}`);
    });
  }

  async #open() {
    const { blockBytes, scheduler, referee } = this.world;
    const clock = (this.process = new Process(scheduler));
    const database = this.#databaseFor(clock);
    const extensions = new AllowedFileExtensions();
    const report = (about: { err?: unknown }, what: string) => {
      if (clock.isAlive) referee.noteServerFailure(what, about.err);
    };
    const core = {
      layout: LAYOUT,
      disk: diskFor(this, clock),
      database,
      beforeWrite() {},
      settings: new Settings(database),
      extensions: () => extensions,
      notices: new Emitter(),
      log: { warn: report, error: report },
    } as unknown as CoreDeps;

    const { workspace, projects, checkpoints, trash, close } = openFiles(core, {
      watch: false,
    });
    // The history keeps a database file past `Disk`, and has a seeded test of its own.
    workspace.catalogue.observer = NO_OBSERVER;
    this.#closeFiles = close;
    this.#countChanges(workspace);
    const { uploads, attachments } = await openUploads(
      core,
      { workspace, projects, trash },
      {
        clock,
        blockBytes,
      },
    );
    const agent = await openAgent(core, {
      projects,
      workspace,
      checkpoints,
      attachments,
      uploads,
      toolbox: NO_TOOLS as never,
      modelFromEnvironment: {},
    });
    if (!clock.isAlive) return;
    agent.appended.on((appended) => referee.chat.seeEntry(appended));
    const operations = new Operations(database, agent, new FileOperations(workspace, trash));
    this.server = {
      ...core,
      clock,
      uploads,
      attachments,
      agent,
      operations,
      fences: new Fences(),
    };
  }

  /** SIGKILL. The system keeps what was written, synced or not. */
  crash() {
    this.process.kill();
    this.server = this.trap = undefined;
    this.openNodes.clear();
    this.#closeFiles?.().catch(() => undefined);
    this.#closeFiles = undefined;
    this.crashed.emit();
  }

  beforeWrite(process: Process) {
    if (process.isAlive && this.trap && --this.trap.writes <= 0) {
      const { spring } = this.trap;
      this.trap = undefined;
      spring();
    }
    // The dead server unwinds, but nothing that it does from here on reaches the world.
    if (!process.isAlive) fail('EIO');
  }

  takeSyncFailure() {
    return this.failingSyncs > 0 && this.failingSyncs-- > 0;
  }

  #countChanges(workspace: Workspace) {
    const change = workspace.change.bind(workspace);
    this.changing = 0;
    workspace.change = (...details) => {
      this.changing++;
      return change(...details).finally(() => this.changing--);
    };
  }

  /** Real SQLite, whose writes fail when the disk is full. A commit counts as synced. */
  #databaseFor(process: Process): Database {
    const compiled = new Map<string, Statement>();
    const prepare = (sql: string) => {
      if (compiled.has(sql)) return compiled.get(sql);
      const statement = this.database.prepare(sql);
      compiled.set(sql, statement);
      const run = statement.run.bind(statement);
      const runOrFail = (...values: unknown[]) => {
        this.beforeWrite(process);
        return this.fs.room === 0 ? fail('SQLITE_FULL') : run(...values);
      };
      return Object.defineProperty(statement, 'run', { value: runOrFail });
    };
    return { prepare, transaction: (work) => this.database.transaction(work) } as Database;
  }
}
