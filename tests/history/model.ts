// What undo must do, worked out from pictures of the tree alone.
import assert from 'node:assert/strict';
import type { UndoRequest, UndoResult } from '#protocol/history';
import { afterMove, isWithin } from '#protocol/paths';
import { contentOf, differing, isFolder, type Tree } from './tree';

export interface Turn {
  runId: string;
  /** What was at each path that it changed, while that change still stands. */
  before: Map<string, string | undefined>;
  /** The tree as it left it. */
  after: Tree;
  /** Where each renamed file is now, by the name that the turn knew, which undo reports. */
  places: Map<string, string>;
  /** Nobody has been near its paths since, so nothing may be in the way of its undo. */
  isClear: boolean;
  /** A rename has tangled it up. Its undo is then only held to lose nothing. */
  isTangled: boolean;
}

const areRelated = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);

/** What undo must put at each path, where it also moves a folder back. What only moved stays as it is. */
function targetsOf({ before, after }: Turn, move?: [from: string, to: string]) {
  if (!move) return [...before];
  const [from, to] = move;
  const isMover = before.has(from) && before.has(to);
  return [...before].flatMap(([path, entry]): [string, string | undefined][] => {
    const [old, moved] = [afterMove(path, from, to), afterMove(path, to, from)];
    if (!isMover || old === moved) return [[old, entry]];
    return before.get(old) === after.get(moved) ? [] : [[old, before.get(old)]];
  });
}

export class Model {
  readonly turns: Turn[] = [];
  /** Each content that the history has had the chance to see, with where that was. */
  readonly recorded = new Map<string, Set<string>>();

  record(tree: Tree) {
    for (const [path, entry] of tree) {
      const content = contentOf(entry);
      if (content) this.recorded.set(content, new Set(this.recorded.get(content)).add(path));
    }
  }

  addTurn(runId: string, before: Tree, after: Tree) {
    const paths = differing(before, after);
    this.disturb(paths);
    if (paths.length === 0) return;
    const states = new Map(paths.map((path) => [path, before.get(path)]));
    this.turns.push({
      runId,
      before: states,
      after,
      places: new Map(),
      isClear: true,
      isTangled: false,
    });
  }

  /** Gives the turns that have changes at, above or below these paths. */
  near(paths: string[]) {
    return this.turns.filter(({ before }) =>
      [...before.keys()].some((own) => paths.some((path) => areRelated(own, path))),
    );
  }

  disturb(paths: string[], except: Turn[] = []) {
    for (const turn of this.near(paths)) if (!except.includes(turn)) turn.isClear = false;
  }

  /** Undo follows a file that one turn left and the user has renamed. */
  rename(from: string, to: string, before: Tree, after: Tree) {
    const near = this.near([from, to]);
    const [turn] = near;
    const isPlain =
      near.length === 1 &&
      turn?.isClear &&
      contentOf(before.get(from)) &&
      differing(before, after).length === 2 &&
      [...turn.before.keys()]
        .filter((own) => areRelated(own, from) || areRelated(own, to))
        .join() === from;
    if (!isPlain) return this.tangle([from, to]);
    turn.before.set(to, turn.before.get(from)).delete(from);
    const [known = from] = [...turn.places].find(([, place]) => place === from) ?? [];
    turn.places.set(known, to);
  }

  tangle(paths: string[]) {
    for (const turn of this.near(paths)) Object.assign(turn, { isTangled: true, isClear: false });
  }

  /** Holds an undo of `turns` to its word: all is put back but what it names, and no more. */
  checkUndo(
    turns: Turn[],
    { overwrite }: UndoRequest,
    results: UndoResult[],
    was: Tree,
    now: Tree,
    moves: [from: string, to: string][],
  ) {
    const disturbed = differing(was, now);
    // A folder that goes back takes along what was done in it since, so the check uses its old name.
    const [move, another] = turns.every(({ isClear }) => isClear) ? [] : moves;
    const back = (path: string) => (move ? afterMove(path, ...move) : path);
    was = new Map([...was].map(([path, entry]) => [back(path), entry]));
    const targets = new Map(turns.toReversed().flatMap((turn) => targetsOf(turn, move)));
    const skipped = new Set(
      results.flatMap(({ skipped }, nth) =>
        skipped.map(({ path }) => back(turns[nth]!.places.get(path) ?? path)),
      ),
    );
    const changed = differing(was, now);
    if (another || turns.some(({ isTangled }) => isTangled)) {
      this.tangle([...changed, ...targets.keys()]);
    } else {
      const holds = (folder: string) =>
        [...now.keys()].some((path) => path.startsWith(`${folder}/`));
      for (const [path, target] of targets) {
        const isInUse = !target && isFolder(now.get(path)) && holds(path);
        if (!skipped.has(path) && !isInUse) assert.equal(now.get(path), target, `at ${path}`);
      }
      for (const path of changed) {
        const isOnTheWay = !was.has(path) && isFolder(now.get(path)) && holds(path);
        const isDisplaced =
          overwrite &&
          [...targets].some(([own, target]) => target && !isFolder(target) && isWithin(path, own));
        assert.ok(targets.has(path) || isOnTheWay || isDisplaced, `${path} was not the turn's`);
      }
    }
    this.disturb(disturbed);
    if (move) this.tangle(move);
    for (const turn of turns) {
      for (const path of turn.before.keys()) if (!skipped.has(path)) turn.before.delete(path);
      turn.isClear = false;
      if (skipped.size === 0) this.turns.splice(this.turns.indexOf(turn), 1);
    }
  }
}
