// The text is made up, with words as unevenly common as a language's (Zipf's law).
import { ok } from 'node:assert';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { SearchResults } from '#protocol/search/results';
import { layoutOf } from '../../server/storage/layout';
import { Random } from '../sim/world/random';
import { ScriptedModel } from '../support/model/server';
import { storeChats, type PastChat } from '../support/past-chats';
import type { ServerProcess } from '../support/server';
import { settle } from './contender';
import { duration, interleave, median, percent, timed, times, type Benchmark } from './report';

/** BENCH_SCALE=0.1 tries it out on a tenth. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const [DOCUMENTS, CHATS] = [10_000 * SCALE, 2000 * SCALE];
const VOCABULARY = 100_000;
const SYLLABLES = [...'bdfghklmnprstvwz'].flatMap((first) => [...'aeiou'].map((v) => first + v));
const UPLOAD_BYTES = 64 * MiB;
const TURNS_A_LAP = 10;

/** The commoner, the shorter. */
function word(rank: number): string {
  const syllable = SYLLABLES[(rank * 37) % SYLLABLES.length]!;
  return rank < SYLLABLES.length
    ? `${syllable}n`
    : syllable + word(Math.floor(rank / SYLLABLES.length));
}

function fill(dir: string, plainChats: string) {
  const random = new Random(1);
  const words = Array.from({ length: VOCABULARY }, (_, rank) => word(rank));
  const line = () =>
    Array.from({ length: 12 }, () => words[Math.floor(random.scale(1, VOCABULARY))]);
  const text = (lines: number) => Array.from({ length: lines }, () => line().join(' ')).join('\n');

  const { workspace, database } = layoutOf(dir);
  for (let n = 0; n < DOCUMENTS; n++) {
    const folder = join(workspace, `folder-${Math.floor(n / 100)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `document-${n}.txt`), text(random.scale(20, 400)));
  }
  const chats = Array.from({ length: CHATS }, (_, n): PastChat => {
    const turns = Array.from({ length: 4 }, (): [string, string] => [text(2), text(15)]);
    writeFileSync(join(plainChats, `${n}.txt`), turns.flat().join('\n'));
    return { id: `chat-${n}`, title: line().slice(0, 4).join(' '), turns };
  });
  storeChats(database, chats);
}

function search(server: ServerProcess, text: string) {
  return server.json<SearchResults>('GET', `/api/search?q=${encodeURIComponent(text)}`);
}

export async function indexed(server: ServerProcess) {
  while ((await search(server, '')).pending > 0) await sleep(250);
}

export const searching: Benchmark = async (scope, rounds) => {
  const model = await ScriptedModel.start();
  scope.defer(() => model.close());
  const [dir, plainChats] = [scope.folder(), scope.folder()];
  fill(dir, plainChats);
  const server = await scope.server({ dir, env: model.env() });

  const content = randomBytes(UPLOAD_BYTES);
  const upload = async () => {
    randomBytes(64).copy(content);
    let path = '';
    const elapsed = await timed(async () => {
      const response = await server.fetch('/api/uploads?name=a.zip', {
        method: 'POST',
        body: content,
      });
      ({ path } = (await response.json()) as { path: string });
    });
    rmSync(server.pathOf(path));
    return elapsed;
  };
  const turn = () =>
    timed(() =>
      server.json('POST', `/api/conversations/${newId()}/messages?wait`, { text: 'Hello' }),
    );
  const lap = async () => {
    await settle();
    const turns = [];
    for (let n = 0; n < TURNS_A_LAP; n++) turns.push(await sleep(50).then(turn));
    return { turn: median(turns), upload: await upload() };
  };
  const laps = async (check: () => Promise<void>) => {
    const all = [];
    for (let round = 0; round < rounds; round++) {
      all.push(await lap());
      await check();
    }
    return { turn: median(all.map((l) => l.turn)), upload: median(all.map((l) => l.upload)) };
  };

  const building = await timed(() => indexed(server));
  await lap();
  const quiet = await laps(() => indexed(server));

  const queries = {
    'a rare word': word(60_000),
    'a word in a tenth of them': word(1200),
    'two words': `${word(300)} ${word(2000)}`,
    'a word in nearly all of them': word(15),
  };
  const rows = [];
  for (const [kind, text] of Object.entries(queries)) {
    const { files } = await search(server, text);
    ok(files.length > 0 || SCALE < 1, `Nothing was found for ${kind}`);
    // Listing the files is the least that ripgrep can be asked: it leaves each at its first match.
    const args = ['--ignore-case', '--files-with-matches', '--fixed-strings', '--no-ignore', text];
    const ripgrep = () =>
      promisify(execFile)('rg', [...args, server.layout.workspace, plainChats], {
        maxBuffer: 64 * MiB,
      }).catch((error: { code: unknown }) => ok(error.code === 1, 'ripgrep failed'));
    const ms = await interleave(3 * rounds, {
      ours: () => timed(() => search(server, text)),
      ripgrep: () => timed(ripgrep),
    });
    rows.push({
      work: `A search of ${DOCUMENTS.toLocaleString('en')} documents and ${CHATS.toLocaleString('en')} chats for ${kind}, against ripgrep`,
      result: `${times(ms.ripgrep / ms.ours)}: ${ms.ours.toFixed(1)} ms against ${duration(ms.ripgrep)}`,
      target: '≥ 10×',
      isMet: ms.ripgrep / ms.ours >= 10,
    });
  }

  const rebuild = () => server.json<void>('POST', '/api/search/rebuild');
  await rebuild();
  const busy = await laps(async () => {
    ok((await search(server, '')).pending > 0 || SCALE < 1, 'The index was done too soon');
    if (SCALE < 1) await rebuild();
  });
  const slowed = (work: string, key: keyof typeof busy) => ({
    work: `${work} while the index is being built, against afterwards`,
    result: `${percent(busy[key] / quiet[key])}: ${duration(busy[key])} against ${duration(quiet[key])}`,
    target: '≤ 120%',
    isMet: busy[key] / quiet[key] <= 1.2,
  });
  return [
    ...rows,
    slowed(`An upload of ${UPLOAD_BYTES / MiB} MiB`, 'upload'),
    slowed('A one-line turn', 'turn'),
    { work: 'Building that index', result: duration(building) },
  ];
};
