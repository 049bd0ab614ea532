// One seed: turns, edits, undos and restores in a random order, some with a fault in the middle.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '#protocol/errors';
import type { UndoRequest } from '#protocol/history';
import { USER } from '../../server/workspace/authors';
import { chunksOf } from '../../server/workspace/disk/transfer';
import { parsePath } from '../../server/workspace/path';
import { Random } from '../sim/world/random';
import { Machine } from './machine';
import { Model, type Turn } from './model';
import {
  contentOf,
  differing,
  meddle,
  nameOfContent,
  newContent,
  PATHS,
  readTree,
  removeWhole,
  watchMoves,
} from './tree';

export interface Outcome {
  seed: number;
  story: string[];
  /** What happened, for the proof that a run did its work. */
  events: string[];
  failure?: string;
}

const STEPS = 8;
const FAULTS = ['crash', 'crash', 'full', 'flood'] as const;
/** A small workspace, a large one, and one that cannot be watched. */
const SETTINGS = [{}, { fullScanBelow: 0 }, { watch: false }] as const;

export async function play(seed: number, disk: string): Promise<Outcome> {
  const dir = join(disk, String(seed));
  const game = new Game(new Random(seed), new Random(-seed), dir);
  const failure = await game.run().then(() => undefined, messageOf);
  await game.machine.stop();
  removeWhole(dir);
  return { seed, story: game.story, events: game.events, failure };
}

class Game {
  readonly machine: Machine;
  readonly story: string[] = [];
  readonly events: string[] = [];
  readonly #model = new Model();
  readonly #root: string;

  constructor(
    private readonly random: Random,
    /** For the background's work, so that a seed's story does not depend on it. */
    private readonly aside: Random,
    dir: string,
  ) {
    const settings = random.pick(SETTINGS)!;
    this.machine = new Machine(dir, settings);
    this.#root = this.machine.layout.workspace;
    this.story.push(JSON.stringify(settings));
  }

  async run() {
    const { random, machine } = this;
    fs.mkdirSync(join(this.#root, 'd/e'), { recursive: true });
    for (const path of ['a', 'b', 'd/a', 'd/e/a']) {
      fs.writeFileSync(join(this.#root, path), newContent(random));
    }
    await machine.start();
    await machine.recover();
    const moves = [
      this.#turn,
      this.#turn,
      this.#turn,
      this.#undo,
      this.#undo,
      this.#edit,
      this.#restore,
    ];
    for (let step = 0; step < STEPS; step++) {
      this.#model.record(this.#tree);
      await (step === 0 ? this.#turn : random.pick(moves)!)();
      if (random.chance(0.1)) await machine.files.history.tidy();
      if (this.aside.chance(0.2)) await this.#storeTrash();
    }
    await machine.files.history.tidy();
    await this.#checkNothingIsLost();
  }

  get #tree() {
    return readTree(this.#root);
  }

  /** Gives what `work` gave, unless a fault struck. Only then may it fail. */
  async #riskily<T>(work: () => Promise<T>, random = this.random) {
    const { machine } = this;
    if (random.chance(0.35)) machine.arm(random.pick(FAULTS)!, Math.floor(random.scale(1, 20)) - 1);
    const result = await work().catch((error: unknown) => {
      if (!machine.struck) throw error;
    });
    const { struck } = machine;
    if (struck) this.#note(struck);
    await machine.recover({ restart: random.chance(0.5) });
    return struck ? undefined : { result: result as T };
  }

  readonly #turn = async () => {
    const { random } = this;
    const [runId, before] = [`turn-${this.story.length}`, this.#tree];
    const permit = () => Promise.reject(new Error('It asked about a file without a copy'));
    this.#note('turn', runId);
    await this.#riskily(async () => {
      const { checkpoints, workspace } = this.machine.files;
      const turn = checkpoints.begin(runId);
      const script = () => {
        const lines = Array.from({ length: 1 + random.below(4) }, () => meddle(random, this.#root));
        return Promise.resolve(this.story.push(`  ${lines.join('; ')}`));
      };
      try {
        do await workspace.whileCommandRuns({ kind: 'run', runId }, script, { permit });
        while (random.chance(0.3));
      } finally {
        await turn.end();
      }
    });
    this.#model.addTurn(runId, before, this.#tree);
  };

  readonly #edit = async () => {
    const { random, machine } = this;
    const before = this.#tree;
    const [old, any] = [random.pick([...before.keys()]) ?? 'a', random.pick(PATHS)!].map(parsePath);
    const { workspace, trash } = machine.files;
    let outside: string | undefined;
    const fromOutside = () => {
      outside = meddle(random, this.#root);
      return Promise.resolve(this.story.push(`  ${outside}`));
    };
    const edits: [string, () => Promise<unknown>][] = [
      [`write ${old}`, () => workspace.write(old!, newContent(random), USER)],
      [`delete ${old}`, () => trash.put(old!, USER, 'deleted')],
      [`rename ${old} ${any}`, () => workspace.move(old!, any!, USER)],
      ['outside', fromOutside],
    ];
    const [name, edit] = random.pick(edits)!;
    this.#note('edit', name);
    // Many are refused, such as a write to a folder.
    await this.#riskily(() => edit().catch(() => undefined));
    const [after, changed] = [this.#tree, differing(before, this.#tree)];
    if (changed.length === 0) return;
    const [, from, to] = /^(?:rename|mv) (\S+) (\S+)$/.exec(outside ?? name) ?? [];
    if (from && to) return this.#model.rename(from, to, before, after);
    if (changed.some((path) => !before.has(path))) this.#model.tangle(changed);
    this.#model.disturb(changed);
  };

  readonly #restore = async () => {
    const { random } = this;
    const before = this.#tree;
    const path = random.pick([...this.#model.recorded.values()].flatMap((paths) => [...paths]))!;
    const version = random.pick(await this.machine.files.versions.list(parsePath(path)));
    if (!version) return;
    const content = await this.#contentOf(version.id);
    this.story.push(`restore ${path} to ${content}`);
    const outcome = await this.#riskily(() =>
      this.machine.files.versions.restore(version.id).catch((error: unknown) => {
        // A folder may be closed to writing.
        if (!/EACCES|permission/.test(messageOf(error))) throw error;
      }),
    );
    const changed = differing(before, this.#tree);
    this.#model.disturb(changed);
    if (!outcome?.result) return;
    this.#note('restored', outcome.result.path);
    const now = fs.readFileSync(join(this.#root, outcome.result.path));
    assert.equal(nameOfContent(now), content);
  };

  #storeTrash() {
    this.#note('trash stored');
    return this.#riskily(
      () => this.machine.files.history.storeTrash(undefined, Infinity),
      this.aside,
    );
  }

  readonly #undo = async () => {
    const { random, machine } = this;
    const turn = random.pick(this.#model.turns);
    if (!turn) return this.#turn();
    const { runId } = turn;
    const [was, movesSince] = [this.#tree, watchMoves(this.#root)];
    const preview = await machine.files.checkpoints.preview(runId);
    const together = random.chance(0.7) ? preview.later : undefined;
    const later = together?.turns.map((one) => one.runId) ?? [];
    const choice = random.pick<UndoRequest>([{}, {}, { partial: true }, { overwrite: true }]);
    const request: UndoRequest = { ...choice, later, confirmed: 'all' };
    this.#note('undo', `${runId} ${JSON.stringify(request)}`);
    const undo = () => machine.files.checkpoints.undo(runId, request);
    // One that was cut short is finished later.
    const first = await this.#riskily(undo);
    const result = first?.result ?? (await undo());
    this.story.push(`  ${JSON.stringify(result)}`);

    const { obstacles } = together ?? preview;
    // Finished later, it cannot tell its own work from that of a later turn that stays, and asks.
    if (!first && preview.later && !together && result.skipped.length > 0) {
      return this.#model.tangle([...turn.before.keys(), ...differing(was, this.#tree)]);
    }
    const isOpen = turn.isClear || obstacles.every(({ reason }) => reason === 'uncertain');
    if (isOpen) assert.deepEqual(result.skipped, [], 'Nothing was in the way');
    if (result.refused) {
      this.#note('refused');
      return assert.deepEqual(this.#tree, was, 'A refused undo changes nothing');
    }
    if (!request.partial) assert.deepEqual(result.skipped, [], 'No part is undone unasked');
    this.#note(result.skipped.length > 0 ? 'undone in part' : together ? 'gone back' : 'undone');
    if (!first) this.#note('finished later');
    const isIncluded = (one: Turn) => one === turn || later.includes(one.runId);
    const turns = this.#model.turns.filter(isIncluded);
    const reports = await Promise.all(
      turns.map((one) => machine.files.checkpoints.changesOf(one.runId)),
    );
    if (!turns.some(({ isTangled }) => isTangled)) this.#note('tree checked');
    this.#model.checkUndo(
      turns,
      request,
      reports.map(({ undo }) => undo!),
      was,
      this.#tree,
      movesSince(),
    );
  };

  /** Through the calls that the app makes, under a name that the content once had. */
  async #checkNothingIsLost() {
    const { versions } = this.machine.files;
    const { recorded } = this.#model;
    const found = new Set([...this.#tree.values()].map(contentOf));
    for (const [content, paths] of recorded) {
      for (const path of paths) {
        if (found.has(content)) break;
        for (const { id } of await versions.list(parsePath(path)))
          found.add(await this.#contentOf(id));
      }
      assert.ok(found.has(content), `${content}, once at ${[...paths].join(' and ')}, is lost`);
      this.events.push('content had back');
    }
  }

  async #contentOf(id: string) {
    const { file, state } = await this.machine.files.versions.open(id);
    return nameOfContent(await buffer(chunksOf(file, 0, state.size)).finally(() => file.close()));
  }

  #note(event: string, detail = '') {
    this.events.push(event);
    this.story.push(`${event} ${detail}`);
  }
}
