import picomatch from 'picomatch';
import { afterMove, isWithin } from '#protocol/paths';
import type { FolderRule } from '#protocol/routines';
import type { WrittenFile } from '../history/step';
import { statementsOf, type Statements } from '../storage/sqlite';
import type { Step } from '../tools/after-step';
import type { Catalogued } from '../workspace/catalogue/entry-table';
import type { FeedChange } from '../workspace/catalogue/feed';
import type { WorkspacePath } from '../workspace/path';
import type { RoutineDeps } from './deps';
import type { RoutineTable } from './routine-table';

export interface Batch {
  files: Catalogued[];
  chain: string[];
}

type Rule = FolderRule & { id: string };
type Waiting = { fileId: string; seenAt: number; chain: string };

/** Few enough that a run can take two steps for each. */
const BATCH_FILES = 25;
/** Files go together until none has come for the first time, or one has waited the second. */
const GATHER_MS = { quiet: 2000, most: 30_000 };
/** A file that may not be a run's own is taken, but only this many runs deep. */
const UNCERTAIN_DEPTH = 5;
const MOST_NAMED = 100;
const CLUTTER = /(^|\/)(\.|(thumbs\.db|desktop\.ini)$)/i;

/** Follows the catalogue's feed, and keeps the files that each folder rule has yet to get (R4). */
export class NewFiles {
  readonly #sql: Statements;

  constructor(
    private readonly deps: RoutineDeps,
    private readonly table: RoutineTable,
  ) {
    this.#sql = statementsOf(deps.database);
  }

  /** Reads the feed to its end. Each page commits with the cursor. */
  follow(): void {
    const { database, workspace } = this.deps;
    const rules = this.table
      .all()
      .flatMap(({ id, when }) => ('folder' in when ? { id, ...when } : []));
    while (rules.length > 0) {
      const stored = this.#sql<number>('SELECT cursor FROM routine_cursor').pluck().get();
      const { cursor, changes } = workspace.catalogue.feed.read(stored);
      if (cursor === stored) return;
      database.transaction(() => {
        for (const rule of rules) {
          if (changes) for (const change of changes) this.#hear(rule, change);
          else this.#see(rule, this.#filesOf(rule), []);
        }
        this.#moveCursor(cursor);
      })();
    }
  }

  /** For a rule that has a new folder or pattern. The feed was followed just before it was stored. */
  begin(rule: Rule): void {
    this.#see(rule, this.#filesOf(rule), undefined, null);
    this.#moveCursor(this.deps.workspace.catalogue.feed.head);
  }

  includeExisting(routineId: string): void {
    this.#sql(
      `UPDATE routine_files SET chain = '[]', seen_at = ? WHERE routine_id = ? AND seen_at ISNULL`,
    ).run(this.deps.clock.now(), routineId);
  }

  /** Oldest first. */
  waiting(routineId: string): Waiting[] {
    return this.#sql<Waiting>(
      `SELECT file_id AS fileId, seen_at AS seenAt, chain FROM routine_files
       WHERE routine_id = ? AND chain NOTNULL ORDER BY rowid`,
    ).all(routineId);
  }

  /** Complete files of one origin, as a chain of several would bar more routines than it must. */
  async nextBatch(routineId: string): Promise<Batch | undefined> {
    const { workspace, database } = this.deps;
    const { catalogue } = workspace;
    const waiting = this.waiting(routineId);
    const chains = new Map(waiting.map(({ fileId, chain }) => [fileId, chain]));
    const complete = await catalogue.completeAmong([...chains.keys()]);
    // The folder may have been renamed meanwhile, and then its files have not left it.
    this.follow();
    const { when } = this.table.get(routineId);
    const isWanted = 'folder' in when ? matcherOf(when) : () => false;
    // One that has left is new again if it comes back.
    const left = waiting.filter(({ fileId }) => !isWanted(catalogue.entries.byId(fileId)));
    const forget = this.#sql('DELETE FROM routine_files WHERE routine_id = ? AND file_id = ?');
    if (left[0])
      database.transaction(() => left.map(({ fileId }) => forget.run(routineId, fileId)))();

    const ready = complete.filter(isWanted);
    const chain = chains.get(ready[0]?.id ?? '');
    const files = ready.filter(({ id }) => chains.get(id) === chain).slice(0, BATCH_FILES);
    return chain ? { files, chain: JSON.parse(chain) as string[] } : undefined;
  }

  /** In the commit that stores their run. */
  take(routineId: string, fileIds: string[]): void {
    const take = 'UPDATE routine_files SET chain = NULL WHERE routine_id = ? AND file_id = ?';
    for (const fileId of fileIds) this.#sql(take).run(routineId, fileId);
  }

  /**
   * What another program drops while a command writes passes for the command's, and so starts no
   * run. Only the model knows what its command was to make, so it is told of all such files.
   */
  readonly remarkOn = (written: WrittenFile[], step: Step): string | undefined => {
    const isCommand = !step.isDirect && ['ExecuteCommand', 'RunPython'].includes(step.tool);
    const run = isCommand && this.table.findRun(step.conversationId);
    const when = run && this.table.get(run.routineId).when;
    if (!when || !('folder' in when)) return undefined;
    const [{ entries }, isWanted] = [this.deps.workspace.catalogue, matcherOf(when)];
    const paths = written
      .filter(({ path, before }) => !before && isWanted(entries.get(path)))
      .flatMap(({ path }) => step.view.inner(path));
    if (!paths[0]) return undefined;
    const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
    return `[New in the routine's folder: ${JSON.stringify(paths.slice(0, MOST_NAMED))}${more}. Any that this command did not make has just arrived: work on it too, as no other run will.]`;
  };

  #hear(rule: Rule, change: FeedChange): void {
    const { entries } = this.deps.workspace.catalogue;
    const { kind, id, path, from, state } = change;
    if (kind !== 'created' && kind !== 'moved') return;
    // A rule goes with its folder, unless another has taken the name.
    if (from && isWithin(rule.folder, from) && !entries.get(rule.folder as WorkspacePath)) {
      rule.folder = afterMove(rule.folder, from, path);
      return this.table.change(rule.id, { when: { folder: rule.folder, glob: rule.glob } });
    }
    if (!isWithin(path, rule.folder) && !isWithin(rule.folder, path)) return;
    const came = from && state.kind === 'folder' ? entries.below(path) : [{ id, path, state }];
    this.#see(rule, came, this.#chainOf(change, rule));
  }

  /** Nothing for a change that must not start this rule (R5). */
  #chainOf({ by, runId, uncertain }: FeedChange, rule: Rule): string[] | undefined {
    if ((by === 'undo' || by === 'restore') && !uncertain) return undefined;
    const conversationId = runId && this.deps.agent.runs.find(runId)?.conversationId;
    const chain = this.table.findRun(conversationId, runId)?.chain ?? [];
    const isInDoubt = uncertain && chain.length < UNCERTAIN_DEPTH;
    return chain.includes(rule.id) && !isInDoubt ? undefined : chain;
  }

  #filesOf({ folder }: Rule): Catalogued[] {
    return this.deps.workspace.catalogue.entries.below(folder as WorkspacePath);
  }

  /** A file is seen once. Without a chain, it is left alone. */
  #see(
    rule: Rule,
    entries: Catalogued[],
    chain?: string[],
    at: number | null = this.deps.clock.now(),
  ): void {
    const add = this.#sql(
      'INSERT OR IGNORE INTO routine_files SELECT ?, id, ?, ? FROM catalogue WHERE id = ?',
    );
    for (const { id } of entries.filter(matcherOf(rule))) {
      add.run(rule.id, at, chain ? JSON.stringify(chain) : null, id);
    }
  }

  #moveCursor(cursor: number): void {
    this.#sql('INSERT OR REPLACE INTO routine_cursor VALUES (1, ?)').run(cursor);
  }
}

export function areGathered(files: Waiting[], now: number): boolean {
  const ageAt = (nth: number): number => Math.abs(now - (files.at(nth)?.seenAt ?? 0));
  return ageAt(-1) >= GATHER_MS.quiet || ageAt(0) >= GATHER_MS.most || files.length >= BATCH_FILES;
}

function matcherOf({ folder, glob }: FolderRule): (entry?: Catalogued) => boolean {
  // People type "pdf, jpg" for "*.{pdf,jpg}".
  const globs = glob
    ?.split(/\s*[,;]\s*(?![^{]*})/)
    .map((each) => each.replace(/^\.?(\w+)$/, '*.$1'));
  const matches =
    globs &&
    picomatch(
      globs.map((each) => `**/${each}`),
      { nocase: true },
    );
  return (entry) => {
    if (entry?.state.kind !== 'file' || !isWithin(entry.path, folder)) return false;
    const below = entry.path.slice(folder.length + 1);
    return !CLUTTER.test(below) && (!matches || matches(below));
  };
}
