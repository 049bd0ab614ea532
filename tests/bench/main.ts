// npm run bench [-- --rounds N] [NAME...]
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { GiB } from '#protocol/limits';
import { backup } from './backup';
import { BrowserTab } from './browser';
import { calculating } from './calculating';
import { diffs } from './diffs';
import { chatDuringUpload } from './chat-during-upload';
import { commands } from './commands';
import { crowd } from './crowd';
import { documentSpeed, documentsRight } from './documents';
import { firstCheckpoint } from './first-checkpoint';
import { firstScreen } from './first-screen';
import { folderMove, largeVersions } from './folder-move';
import { idleRoutines } from './idle-routines';
import { largeWorkspace } from './large-workspace';
import { longHistory } from './long-history';
import { longSheet } from './long-sheet';
import { manyFiles } from './many-files';
import { memory } from './memory';
import { projectTurn } from './project-turn';
import { pdfTables } from './pdf-tables';
import { RACES } from './races';
import { receipts } from './receipts';
import { printHeading, printRow, type Benchmark } from './report';
import { Scope } from './scope';
import { searching } from './search';

const BENCHMARKS: Record<string, Benchmark> = {
  ...RACES,
  chat: chatDuringUpload,
  memory,
  files: manyFiles,
  crowd,
  commands,
  project: projectTurn,
  documents: documentSpeed,
  'documents-right': documentsRight,
  tables: pdfTables,
  receipts,
  script: firstScreen,
  workspace: largeWorkspace,
  checkpoint: firstCheckpoint,
  rename: folderMove,
  versions: largeVersions,
  history: longHistory,
  routines: idleRoutines,
  sheet: longSheet,
  calculating,
  diffs,
  backup,
  search: searching,
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '5' } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
if (!Number.isInteger(rounds) || rounds < 1 || names.some((name) => !(name in BENCHMARKS))) {
  console.error(`Usage: npm run bench -- [--rounds N] [${Object.keys(BENCHMARKS).join(' ')}]`);
  process.exit(2);
}

const browser = await Scope.run(async (scope) => (await BrowserTab.open(scope)).version());
const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / GiB)} GiB`;
printHeading(`${machine}, Node ${process.versions.node}, ${browser}, medians of ${rounds}`);
for (const name of names) {
  const rows = await Scope.run((scope) => BENCHMARKS[name]!(scope, rounds));
  rows.forEach(printRow);
}
