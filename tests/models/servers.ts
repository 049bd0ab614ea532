// Real Ollama and real llama.cpp on one file of weights. Both keep their default context size.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort } from '../../scripts/free-port.js';
import { CACHE, download, programPath } from '../../scripts/model-servers.js';

export type Program = 'Ollama' | 'llama.cpp';

export interface RealModel {
  name: string;
  baseUrl: string;
  /** The environment that points a Holdall server here. */
  env: Record<string, string>;
  stop: () => Promise<void>;
}

/** Trained to call tools, and small enough for one core. */
const NAME = 'granite-4.0-350m';
const FILES = [
  'chat_template.jinja',
  'config.json',
  'model.safetensors',
  'tokenizer.json',
  'tokenizer_config.json',
];
/** One core is left for Holdall and the browser. */
const THREADS = Math.max(1, availableParallelism() - 1);
/** So small a model can repeat itself for ever. */
const OUTPUT_TOKENS = 400;

const execute = promisify(execFile);

export async function startRealModel(program: Program): Promise<RealModel> {
  const weights = await ensureWeights();
  const { url, stop } = await (program === 'Ollama' ? startOllamaWith : startLlama)(weights);
  const baseUrl = `${url}/v1`;
  const env = {
    HOLDALL_PROVIDER: 'openai-compatible',
    HOLDALL_BASE_URL: baseUrl,
    HOLDALL_MODEL: NAME,
  };
  return { name: NAME, baseUrl, env, stop };
}

/** `models` is the folder in which it keeps them. */
export async function startOllama(models: string) {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: CACHE, OLLAMA_HOST: host, OLLAMA_MODELS: models, OLLAMA_NO_CLOUD: '1' };
  // With a second slot, the request for a title does not evict the instructions from the cache.
  const command = [programPath('ollama'), 'serve'];
  return serve(`http://${host}`, '/api/version', command, { ...env, OLLAMA_NUM_PARALLEL: '2' });
}

async function startOllamaWith(weights: string) {
  const ollama = await startOllama(join(CACHE, 'ollama'));
  const template = readFileSync(join(import.meta.dirname, 'ollama.gotmpl'), 'utf8');
  // Its OpenAI API sets the temperature to 1, so it is top_k that makes replies repeatable.
  const parameters = {
    top_k: 1,
    repeat_penalty: 1,
    num_predict: OUTPUT_TOKENS,
    num_thread: THREADS,
  };
  const lines = Object.entries(parameters).map(([name, value]) => `PARAMETER ${name} ${value}`);
  const modelfile = join(CACHE, 'Modelfile');
  writeFileSync(modelfile, [`FROM ${weights}`, `TEMPLATE """${template}"""`, ...lines].join('\n'));
  const env = { HOME: CACHE, OLLAMA_HOST: ollama.url };
  await execute(programPath('ollama'), ['create', NAME, '--file', modelfile], { env });
  return ollama;
}

async function startLlama(weights: string) {
  const port = await freePort();
  const flags = {
    '--model': weights,
    '--alias': NAME,
    '--port': port,
    '--threads': THREADS,
    // This build is quick only where BLAS does the work, which flash attention bypasses.
    '--flash-attn': 'off',
    '--top-k': 1,
    '--predict': OUTPUT_TOKENS,
  };
  const command = [programPath('llama-server'), ...Object.entries(flags).flat().map(String)];
  return serve(`http://127.0.0.1:${port}`, '/health', command, { MKL_NUM_THREADS: `${THREADS}` });
}

async function ensureWeights(): Promise<string> {
  const weights = join(CACHE, 'weights', `${NAME}-q8_0.gguf`);
  if (existsSync(weights)) return weights;
  const folder = download(`ibm-granite/${NAME}`, FILES);
  mkdirSync(join(CACHE, 'weights'), { recursive: true });
  const converter = join(import.meta.dirname, 'to-gguf.py');
  await execute(programPath('python'), [converter, folder, `${weights}.part`]);
  renameSync(`${weights}.part`, weights);
  return weights;
}

async function serve(url: string, health: string, [program = '', ...args]: string[], env: object) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  const end = () => child.kill();
  process.once('exit', end);
  const exited = once(child, 'exit').then(() => void process.off('exit', end));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-4000)));
  }
  while (!(await fetch(url + health).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode)
      throw new Error(`${program} ended:\n${output}`);
    await sleep(100);
  }
  return { url, stop: () => (end(), exited) };
}
