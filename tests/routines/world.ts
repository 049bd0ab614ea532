// The routines, their tables and the catalogue's feed are the code that ships, on real SQLite.
// The clock, the disk's files and the agent are stand-ins, and outlive each crash.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import type { ChangedBy } from '#protocol/history';
import type { ChatOperation } from '#protocol/operations';
import type { RoutineDeps } from '../../server/routines/deps';
import { Routines } from '../../server/routines/routines';
import { MIGRATIONS } from '../../server/storage/migrations';
import { openSqlite, type Database } from '../../server/storage/sqlite';
import { EntryTable } from '../../server/workspace/catalogue/entry-table';
import { Feed } from '../../server/workspace/catalogue/feed';
import type { Random } from '../sim/world/random';

export interface Chat {
  id: string;
  routineId: string;
  fileIds: string[];
  runId: string;
  outcome: string | null;
  said: string;
  quiet?: boolean;
}

class Fault extends Error {}

const database = openSqlite(':memory:');
database.exec('PRAGMA foreign_keys = ON');
for (const step of MIGRATIONS) database.exec(step);
const TABLES = 'routines routine_runs routine_cursor catalogue history turns feed_start'.split(' ');

export class World {
  readonly database = database;
  readonly entries = new EntryTable(database);
  readonly feed = new Feed(database);
  readonly chats = new Map<string, Chat>();
  /** The ids of the files that a program is still writing. */
  readonly unfinished = new Set<string>();
  /** Hears of each message that reaches the agent, and of each run that it starts. */
  readonly delivered = new Emitter<Chat>();
  readonly started = new Emitter<Chat>();
  readonly errors: unknown[] = [];
  routines?: Routines;
  /** Asking whether files are complete looks at the disk, which may find changes. */
  onLook?: () => void;
  /** The chance that a write fails, or that the server dies at it. */
  risk = 0;
  faults = 0;

  #changed = new Emitter<string>();
  #timers: { at: number; run: () => void }[] = [];
  /** As timers count it: a clock that is set, or a sleep, does not move it. */
  #elapsed = 0;
  #life = 0;
  readonly #applied = new Set<string>();
  readonly #chatOfRun = new Map<string, string>();

  constructor(
    private readonly random: Random,
    public now: number,
  ) {
    for (const table of TABLES) database.exec(`DELETE FROM ${table}`);
    this.feed.begin();
  }

  after(ms: number, run: () => void) {
    const timer = { at: this.#elapsed + ms, run };
    this.#timers.push(timer);
    return () => void (this.#timers = this.#timers.filter((each) => each !== timer));
  }

  async pass(ms: number) {
    const end = this.#elapsed + ms;
    for (;;) {
      await nextTurn();
      const [next] = this.#timers.sort((a, b) => a.at - b.at);
      const until = Math.min(next?.at ?? end, end);
      this.now += until - this.#elapsed;
      this.#elapsed = until;
      if (!next || next.at > end) return;
      this.#timers.shift()!.run();
    }
  }

  record(difference: object, id: string | undefined, by: ChangedBy, more = {}) {
    const { runId, uncertain = false } = more as { runId?: string; uncertain?: boolean };
    const verdict = { writers: [{ by, runId, isCertain: true }], uncertain, contested: false };
    this.feed.add(this.feed.nextStep(), difference as never, verdict, id);
    this.feed.grew.emit();
  }

  crash() {
    this.#life++;
    this.#timers = [];
    this.routines = undefined;
    this.#changed = new Emitter();
    for (const chat of this.chats.values()) chat.outcome ??= 'interrupted';
  }

  end(chat: Chat, outcome: string, said = '') {
    Object.assign(chat, { outcome, said });
    this.#changed.emit(chat.id);
  }

  start() {
    const life = this.#life;
    const isAlive = () => life === this.#life;
    const mayFail = () => {
      if (!isAlive()) throw new Fault();
      if (!this.random.chance(this.risk)) return;
      this.faults++;
      if (this.random.chance(0.7)) this.crash();
      throw new Fault();
    };
    const clock: Clock = {
      now: () => this.now,
      after: (ms, run) => (isAlive() ? this.after(Math.ceil(ms), run) : () => {}),
    };
    const completeAmong = async (ids: string[]) => {
      this.onLook?.();
      return ids.flatMap((id) => (this.unfinished.has(id) ? [] : (this.entries.byId(id) ?? [])));
    };
    this.routines = new Routines({
      clock,
      database: failing(mayFail),
      notices: new Emitter(),
      log: { warn: ({ err }: { err: unknown }) => this.note(err) },
      projects: { folderOf: async () => '', deleted: new Emitter() },
      workspace: {
        catalogue: { entries: this.entries, feed: this.feed, completeAmong, catchUp: () => true },
        root: { resolve: async (path: string) => path },
        find: async () => undefined,
        makeFolder: async () => {},
      },
      agent: this.#agent(mayFail),
    } as unknown as RoutineDeps);
  }

  readonly note = (error: unknown) => void (error instanceof Fault || this.errors.push(error));

  #agent(mayFail: () => void) {
    const { chats } = this;
    const run = (chat: Chat) => {
      chat.runId = `run-${this.#chatOfRun.size}`;
      chat.outcome = null;
      this.#chatOfRun.set(chat.runId, chat.id);
      database.exec(`INSERT INTO turns (run_id, started_at) VALUES ('${chat.runId}', 0)`);
      this.started.emit(chat);
      this.#changed.emit(chat.id);
    };
    return {
      apply: async (operationId: string, operation: ChatOperation) => {
        mayFail();
        const id = operation.conversationId;
        if (operation.type === 'send-message' && !this.#applied.has(operationId)) {
          const fileIds = operation.attachments.map(({ fileId }) => fileId!);
          const routineId = operation.text.split('\n')[0]!;
          const chat = { id, routineId, fileIds, runId: '', outcome: null, said: '' };
          chats.set(id, chat);
          this.delivered.emit(chat);
          run(chat);
        }
        this.#applied.add(operationId);
        mayFail();
      },
      resume: (id: string) => (mayFail(), run(chats.get(id)!)),
      latestRun: (id: string) => {
        const { outcome, said: text } = chats.get(id)!;
        const problem = outcome === 'failed' && { problem: { message: 'No luck' } };
        return [
          { type: 'reply', text },
          { type: 'run-ended', outcome, ...problem },
        ];
      },
      runs: {
        find: (runId: string) => ({ conversationId: this.#chatOfRun.get(runId) }),
        latest: (id: string) => ({ ...chats.get(id), id: chats.get(id)!.runId, messageId: id }),
      },
      conversations: {
        changed: this.#changed,
        find: (id: string) =>
          chats.has(id) ? { activity: chats.get(id)!.outcome ? 'idle' : 'running' } : undefined,
        quieten: (id: string) => {
          mayFail();
          chats.get(id)!.quiet = true;
          this.#changed.emit(id);
        },
      },
      spending: { useAllowances() {}, thisMonth() {} },
    };
  }
}

/** A write may be refused before it is made, which takes back the rest of its transaction. */
function failing(mayFail: () => void): Database {
  const prepare = (sql: string) => {
    const statement = database.prepare(sql);
    if (sql.startsWith('SELECT')) return statement;
    return { run: (...values: unknown[]) => (mayFail(), statement.run(...values)) };
  };
  return { ...database, prepare } as Database;
}
