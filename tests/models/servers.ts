// Real Ollama and real llama.cpp, with SmolLM2. Both keep their default context size.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort } from '../../scripts/free-port.js';
import { CACHE, download, programPath } from '../../scripts/model-servers.js';

/** Only the larger was trained to call tools. The smaller is ten times as quick. */
export type Size = '135M' | '1.7B';
export type Program = 'Ollama' | 'llama.cpp';

export interface RealModel {
  name: string;
  baseUrl: string;
  /** The environment that points a Holdall server here. */
  env: Record<string, string>;
  stop: () => Promise<void>;
}

const FILES = [
  'config.json',
  'generation_config.json',
  'model.safetensors',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
];
/** One core is left for Holdall and the browser. */
const THREADS = Math.max(1, availableParallelism() - 1);
/** So small a model can repeat itself for ever. */
const OUTPUT_TOKENS = 256;

/** The model's own template has no place for tools, so these add the form that its card gives. */
const templateOf = (file: string) => join(import.meta.dirname, 'templates', file);

export async function startRealModel(program: Program, size: Size): Promise<RealModel> {
  const name = `smollm2-${size.toLowerCase()}-instruct`;
  const ollama = await startOllama(join(CACHE, 'ollama'));
  const weights = await weightsOf(size, ollama.url);
  let server = ollama;
  if (program === 'Ollama') {
    await post(`${ollama.url}/api/create`, {
      model: name,
      from: `weights-${size}`,
      template: readFileSync(templateOf('ollama.gotmpl'), 'utf8'),
      // Its OpenAI API sets the temperature to 1, so it is top_k that makes replies repeatable.
      parameters: { top_k: 1, repeat_penalty: 1, num_predict: OUTPUT_TOKENS, num_thread: THREADS },
    });
  } else {
    await ollama.stop();
    server = await startLlama(name, weights);
  }
  const baseUrl = `${server.url}/v1`;
  const env = {
    HOLDALL_PROVIDER: 'openai-compatible',
    HOLDALL_BASE_URL: baseUrl,
    HOLDALL_MODEL: name,
  };
  return { name, baseUrl, env, stop: server.stop };
}

export async function startOllama(models: string) {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: CACHE, OLLAMA_HOST: host, OLLAMA_MODELS: models, OLLAMA_NO_CLOUD: '1' };
  return serve(`http://${host}`, '/api/version', [programPath('ollama'), 'serve'], env);
}

async function startLlama(name: string, weights: string) {
  const port = await freePort();
  const flags = {
    '--model': weights,
    '--alias': name,
    '--port': port,
    '--chat-template-file': templateOf('llama-cpp.jinja'),
    '--threads': THREADS,
    '--top-k': 1,
    '--predict': OUTPUT_TOKENS,
  };
  const command = [programPath('llama-server'), ...Object.entries(flags).flat().map(String)];
  return serve(`http://127.0.0.1:${port}`, '/health', command, { MKL_NUM_THREADS: `${THREADS}` });
}

/** Ollama converts and quantises the download once. llama.cpp reads the very same file. */
async function weightsOf(size: Size, url: string): Promise<string> {
  const model = `weights-${size}`;
  const find = async () => {
    const { modelfile } = await post<{ modelfile: string }>(`${url}/api/show`, { model });
    return /^FROM (.+)$/m.exec(modelfile)![1]!;
  };
  return find().catch(async () => {
    const folder = download(`HuggingFaceTB/SmolLM2-${size}-Instruct`, FILES);
    const modelfile = join(folder, 'Modelfile');
    writeFileSync(modelfile, 'FROM .');
    const args = ['create', model, '--quantize', 'q4_K_M', '--file', modelfile];
    const env = { HOME: CACHE, OLLAMA_HOST: url };
    await promisify(execFile)(programPath('ollama'), args, { env, maxBuffer: Infinity });
    rmSync(folder, { recursive: true });
    return find();
  });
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

async function post<Answer>(url: string, body: object): Promise<Answer> {
  const json = JSON.stringify({ ...body, stream: false });
  const response = await fetch(url, { method: 'POST', body: json });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Answer;
}
