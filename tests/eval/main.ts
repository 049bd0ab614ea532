// npm run eval -- [--dir DIR] [--model NAME] [--real Ollama|llama.cpp] [JOB…]
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '#protocol/errors';
import type { ToolStatus } from '#protocol/tools';
import { ensureModelServers } from '../../scripts/model-servers.js';
import { readConfig } from '../../server/config';
import { ModelSettings, type ModelConfig } from '../../server/models/settings';
import { layoutOf } from '../../server/storage/layout';
import { Settings } from '../../server/storage/settings';
import { openSqlite } from '../../server/storage/sqlite';
import { startRealModel } from '../models/servers';
import { REPOSITORY, startServer } from '../support/server';
import { attempt, transcriptOf, type Attempt } from './attempt';
import { allJobs, type Job } from './jobs';

const TRANSCRIPTS = join(REPOSITORY, 'test-results/eval');
const OPTIONS = {
  dir: { type: 'string', default: '.' },
  model: { type: 'string' },
  real: { type: 'string' },
} as const;

try {
  await main();
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}

async function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const jobs = pick(await allJobs(), positionals);
  const { real: program } = values;
  if (program === undefined) {
    const dir = resolve(process.env.INIT_CWD ?? '.', values.dir);
    return evaluate(configuredModel(dir, values.model), jobs);
  }
  if (program !== 'Ollama' && program !== 'llama.cpp') {
    throw new Error('--real must be Ollama or llama.cpp');
  }
  ensureModelServers();
  const { name: model, baseUrl, stop } = await startRealModel(program);
  await evaluate({ provider: 'openai-compatible', model, baseUrl, apiKey: '' }, jobs).finally(stop);
}

function pick(jobs: Job[], names: string[]): Job[] {
  const known = jobs.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no job "${unknown}". Jobs: ${known.join(', ')}`);
  return jobs.filter(({ name }) => names.length === 0 || names.includes(name));
}

/** The default of the Holdall in `dir`, or its model of this name. Nothing there is changed. */
function configuredModel(dir: string, name: string | undefined): ModelConfig {
  const path = layoutOf(dir).database;
  const isThere = existsSync(path);
  const database = openSqlite(isThere ? path : ':memory:', { readOnly: isThere });
  if (!isThere) database.exec('CREATE TABLE settings (key, value)');
  const settings = new ModelSettings(new Settings(database), readConfig([]).model);
  const connection = settings.list().find(({ model }) => name === undefined || model === name);
  const config = connection && settings.current(connection.id);
  database.close();
  if (config) return config;
  throw new Error(
    `No model${name ? ` named "${name}"` : ''} is connected in ${dir}. Name another folder with --dir, or set HOLDALL_PROVIDER and its companions`,
  );
}

async function evaluate(config: ModelConfig, jobs: Job[]) {
  const server = await startServer({ env: { HOLDALL_PYTHON: process.env.HOLDALL_PYTHON } });
  try {
    await server.json('PUT', '/api/model', config);
    // A wrong key or address is no verdict on the model.
    await server.json('POST', '/api/model/test', config);
    const { sandbox } = await server.json<ToolStatus>('GET', '/api/tools/status');
    if (!sandbox.works) throw new Error(`The jobs need the sandbox: ${sandbox.detail}`);
    mkdirSync(TRANSCRIPTS, { recursive: true });
    console.log(`${config.model} at ${config.baseUrl}\n`);
    printRow('Job', 'Result', ['Steps', 'Tokens in', 'Tokens out']);
    const attempts: Attempt[] = [];
    for (const job of jobs) {
      const made = await attempt(server, job);
      attempts.push(made);
      writeFileSync(join(TRANSCRIPTS, `${job.name}.txt`), transcriptOf(job, made));
      printRow(job.name, made.fault ? 'failed' : 'passed', costOf([made]), made.fault);
    }
    const passes = attempts.filter(({ fault }) => !fault).length;
    printRow('All', `${passes} of ${jobs.length}`, costOf(attempts));
    console.log(`\nThe transcripts are in ${TRANSCRIPTS}`);
  } finally {
    await server.dispose();
  }
}

function costOf(attempts: Attempt[]): string[] {
  const total = (of: (each: Attempt) => number) =>
    attempts.reduce((sum, each) => sum + of(each), 0).toLocaleString('en');
  return [total((a) => a.steps), total((a) => a.tokens.input), total((a) => a.tokens.output)];
}

function printRow(job: string, result: string, figures: string[], why = '') {
  const cells = [job.padEnd(16), result.padEnd(8), ...figures.map((each) => each.padStart(12))];
  console.log(`${cells.join('')}  ${why}`.trimEnd());
}
