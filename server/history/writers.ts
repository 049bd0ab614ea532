// The kernel does not say who wrote a file, so this gathers what signs there are.
import { LRUCache } from 'lru-cache';
import { ancestorsOf, isWithin, nameOf } from '#protocol/paths';
import { ProcessTree, type Counters } from '../sandbox/activity';
import { processIds } from '../storage/processes';
import { verdictOn, type CommandOptions, type Judge, type Writer } from '../workspace/authors';
import { hasGrown } from '../workspace/catalogue/file-state';
import type { Confinement } from '../workspace/disk/confinement';
import { ROOT, type WorkspacePath } from '../workspace/path';
import type { Watcher } from '../workspace/watch/watcher';

interface Command extends CommandOptions {
  hasBegun?: boolean;
  /** The processes that there were as it began. */
  earlier?: number[];
  tree?: ProcessTree;
  /** The last two readings, the older first. An event is heard by the second after its cause. */
  readings: (Counters | undefined)[];
}

/** The commands that ran, and that wrote, around the times when a path changed. */
interface Sighting extends Record<keyof Counters, Set<Writer>> {
  whileAllSlept: boolean;
  at: number;
}

const READ_EVERY_MS = 100;
/** A file keeps changing once it has changed this often, at a steady pace within these bounds. */
const STEADY = { times: 3, leastMs: 100, mostMs: 10_000 };

/** Tells a command's changes from those of other commands, and of other programs. */
export class WriterSigns {
  readonly #commands = new Map<Writer, Command>();
  readonly #heard = new Set<WorkspacePath>();
  readonly #sightings = new Map<WorkspacePath, Sighting>();
  readonly #paces = new LRUCache<WorkspacePath, { times: number; at: number; gap: number }>({
    max: 1000,
  });
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly root: Confinement,
    private readonly watcher?: Watcher,
  ) {
    watcher?.heard.on((path) => {
      if (!this.isCommandAtWork || this.keepsChanging(path)) this.#notePace(path);
      if (this.#commands.size > 0) this.#heard.add(path);
    });
  }

  get isCommandAtWork(): boolean {
    return [...this.#commands.values()].some(({ hasBegun }) => hasBegun);
  }

  /** The command counts as asleep until the function returned is called. */
  add(writer: Writer, options: CommandOptions): () => void {
    const command: Command = { ...options, readings: [] };
    this.#commands.set(writer, command);
    this.#timer ??= setInterval(() => this.#read({ isDue: true }), READ_EVERY_MS).unref();
    return () => {
      this.#read();
      command.hasBegun = true;
      command.earlier = processIds();
    };
  }

  remove(writer: Writer): void {
    this.#commands.delete(writer);
    if (this.#commands.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#heard.clear();
    this.#sightings.clear();
  }

  /** Another program writes it again and again, as a log. */
  keepsChanging(path: WorkspacePath): boolean {
    const { times = 0, at = 0, gap = 0 } = this.#paces.get(path) ?? {};
    return times >= STEADY.times && Date.now() - at < 2 * (gap + STEADY.leastMs);
  }

  /** The server's own changes to these are no sign of anything. */
  forget(paths: WorkspacePath[]): void {
    for (const path of paths) {
      for (const notes of [this.#heard, this.#sightings, this.#paces]) notes.delete(path);
    }
  }

  /** For a scan that begins now. The function returned forgets what that scan has accounted for. */
  beginScan(): () => void {
    this.#read();
    const startedAt = performance.now();
    return () => {
      for (const [path, { at }] of this.#sightings)
        if (at < startedAt) this.#sightings.delete(path);
    };
  }

  /** For the changes that a scan has just found.  */
  async judge(all: Writer[]): Promise<Judge> {
    const commands = all.flatMap((writer) => this.#commands.get(writer) ?? []);
    if (commands.length === 0) return () => verdictOn(all);
    await this.watcher?.settle();
    this.#read();
    const own = commands.flatMap(({ tree }) => tree?.ids() ?? []);
    const held = await this.root.heldOpen(own);
    return ({ path, before, after }) => {
      const writers = all.filter((one) => isWithin(path, this.#commands.get(one)?.folder ?? ROOT));
      const isWritten =
        after?.kind === 'file' && after.size > 0 && before?.version !== after.version;
      const seen = [path, ...ancestorsOf(path), ROOT].flatMap((p) => this.#sightings.get(p) ?? []);
      const who = (did: keyof Counters): Writer[] =>
        writers.filter((one) => !one.isCertain || !seen[0] || seen.some((s) => s[did].has(one)));
      const [awake, wrote] = [who('ran'), who(isWritten ? 'wrote' : 'ran')];
      const possible = wrote.length > 0 ? wrote : awake;
      const named = possible.filter((writer) => mentions(this.#commands.get(writer), path));
      const isBusy = this.keepsChanging(path);
      const isAppended =
        before?.kind === 'file' && after?.kind === 'file' && hasGrown(before, after);
      // A command that names a growing log most likely reads it.
      if (named.length === 0 ? isBusy || held.has(path) : isBusy && isAppended)
        return verdictOn([]);
      const verdict = verdictOn(named.length > 0 ? named : possible);
      if (possible.length === 0) return verdict;
      verdict.contested ||= held.has(path) || (named.length === 0 && wrote.length === 0);
      verdict.uncertain ||= verdict.contested || !!this.#sightings.get(path)?.whileAllSlept;
      return verdict;
    };
  }

  /** Puts the paths heard of since the last reading down to the commands that have stirred. */
  #read({ isDue = false } = {}): void {
    if (!isDue && this.#heard.size === 0) return;
    const stirred = { ran: [] as Writer[], wrote: [] as Writer[] };
    for (const [writer, command] of this.#commands) {
      if (!command.hasBegun) continue;
      const id = command.sandboxProcess?.();
      if (id) command.tree ??= new ProcessTree(id, command.earlier);
      const [[older, newer], now] = [command.readings, command.tree?.counters()];
      if (!now || now.ran !== older?.ran) stirred.ran.push(writer);
      if (!now || now.wrote !== older?.wrote) stirred.wrote.push(writer);
      if (isDue) command.readings = [newer, now];
    }
    for (const path of this.#heard) {
      const { ran = [], wrote = [], whileAllSlept = false } = this.#sightings.get(path) ?? {};
      this.#sightings.set(path, {
        ran: new Set([...ran, ...stirred.ran]),
        wrote: new Set([...wrote, ...stirred.wrote]),
        whileAllSlept: whileAllSlept || stirred.ran.length === 0,
        at: performance.now(),
      });
      if (stirred.ran.length === 0) this.#notePace(path);
    }
    this.#heard.clear();
  }

  #notePace(path: WorkspacePath): void {
    const { times = 0, at = 0 } = this.#paces.get(path) ?? {};
    const gap = Date.now() - at;
    if (gap < STEADY.leastMs) return;
    this.#paces.set(path, { times: gap > STEADY.mostMs ? 1 : times + 1, at: at + gap, gap });
  }
}

export function mentions(command: CommandOptions | undefined, path: WorkspacePath): boolean {
  // SQLite writes a database through files beside it.
  const between = command?.text?.split(nameOf(path).replace(/-(wal|shm|journal)$/, '')) ?? [];
  return between.some(
    (after, nth) => nth > 0 && !/^[\w.-]/.test(after) && !/[\w.-]$/.test(between[nth - 1] ?? ''),
  );
}
