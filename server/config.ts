// The one place that reads flags and the environment.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { HoldallError, messageOf } from '#protocol/errors';
import { AllowedFileExtensions } from '#protocol/extensions';
import { LEAST_CONTEXT_TOKENS, LONGEST_WAIT_SECONDS, OpenAiApi, Provider } from '#protocol/model';
import type { SpeechOptions } from './documents/speech/speech';
import type { ModelEnvironment } from './models/settings';
import type { HostOptions } from './sandbox/host';

const COMMANDS = ['serve', 'link', 'doctor', 'backup', 'restore', 'help', 'version'] as const;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];
type Environment = Record<string, string | undefined>;

export interface Config {
  command: (typeof COMMANDS)[number];
  /** How this program was started, for messages that say what to type. */
  program: string;
  /** The archive, for `backup` and `restore`. */
  file: string;
  dir: string;
  workspace: string | undefined;
  host: string;
  port: number;
  publicUrl: URL | undefined;
  tls: { cert: string; key: string } | undefined;
  ownerToken: string | undefined;
  allowedExtensions: AllowedFileExtensions | undefined;
  model: ModelEnvironment;
  tools: HostOptions;
  speech: SpeechOptions;
  logLevel: string;
}

export const HELP = `Usage: holdall [command] [options]

Commands
  (none)             Start the server and print a sign-in link
  link               Print a new sign-in link, without a restart
  doctor             Check the sandbox, Python, disk and HTTPS, and say how to fix each
  backup FILE        Save files, chats, history and settings, also while the server runs
  restore FILE       Bring a backup back, here or on another machine

Options
  --dir DIR          The folder that holds .agents/ (default: the current one)
  --workspace DIR    A folder of your own to work in (default: .agents/vfs)
  --port N           The port to listen on (default: 4653; 0 picks a free one)
  --host HOST        The address to listen on (default: 127.0.0.1; 0.0.0.0 for all)
  --public-url URL   The address that browsers use, where that is a name or a proxy
  --tls-cert FILE    Serve HTTPS with this PEM certificate...
  --tls-key FILE     ...and this key
  -h, --help         Show this text
  -v, --version      Show the version

Environment
  HOLDALL_TOKEN                A fixed owner's token, good as a bearer and in a sign-in link
  HOLDALL_ALLOWED_EXTENSIONS   Such as ".md,.csv" or "*,!.exe"
  HOLDALL_PYTHON               The Python that the agent uses (default: python3)
  HOLDALL_COMMAND_MEMORY_MB    What one command may use (default: half of the memory)
  HOLDALL_COMMAND_PROCESSES    How many processes it may have (default: 512)
  HOLDALL_PROVIDER             anthropic, openai, openai-compatible or google
  HOLDALL_MODEL                The model's name
  HOLDALL_BASE_URL             The provider's address, ending in /v1
  HOLDALL_API_KEY              Its key (or ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY)
  HOLDALL_CONTEXT_TOKENS       The most context to use
  HOLDALL_MODEL_API            responses or chat-completions
  HOLDALL_MODEL_WAIT_SECONDS   How long the model's server may be silent
  HOLDALL_SPEECH_URL           A transcription endpoint, ending in /v1, in place of Whisper here
  HOLDALL_SPEECH_KEY           Its key
  HOLDALL_SPEECH_MODEL         Default: openai/whisper-small; gpt-transcribe at a hosted endpoint
  HOLDALL_LOG_LEVEL            ${LOG_LEVELS.join(', ')} (default: info)`;

const FLAGS = {
  dir: { type: 'string', default: '.' },
  workspace: { type: 'string' },
  port: { type: 'string', default: '4653' },
  host: { type: 'string', default: '127.0.0.1' },
  'public-url': { type: 'string' },
  'tls-cert': { type: 'string' },
  'tls-key': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

export function readConfig(args = process.argv.slice(2), given: Environment = process.env): Config {
  const env: Environment = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const { values: flags, positionals } = explained('See --help. ', () =>
    parseArgs({ args, options: FLAGS, allowPositionals: true }),
  );
  // npm runs a script in the package's folder, and passes on where the command was typed.
  const isNpmStart = env.npm_package_name === 'holdall' && env.npm_lifecycle_event === 'start';
  const fromTyped = (path: string): string => resolve((isNpmStart && env.INIT_CWD) || '.', path);

  const { 'tls-cert': cert, 'tls-key': key, 'public-url': publicUrl } = flags;
  if (!cert !== !key) refuse('--tls-cert and --tls-key must be given together');
  if (!flags.dir) refuse('--dir needs a folder');
  if (flags.workspace === '') refuse('--workspace needs a folder');
  if (!flags.host) refuse('--host needs an address, such as 127.0.0.1 or 0.0.0.0');
  const tls = cert && key ? { cert: fromTyped(cert), key: fromTyped(key) } : undefined;
  const file = positionals[1] ?? '';
  const extensions = env.HOLDALL_ALLOWED_EXTENSIONS;

  return {
    command: flags.help ? 'help' : flags.version ? 'version' : readCommand(positionals),
    program: isNpmStart ? 'npm start --' : 'holdall',
    file: file === '-' ? file : fromTyped(file),
    dir: fromTyped(flags.dir),
    workspace: flags.workspace && fromTyped(flags.workspace),
    host: flags.host,
    port: readPort(flags.port),
    publicUrl: publicUrl === undefined ? undefined : readPublicUrl(publicUrl),
    tls,
    ownerToken: env.HOLDALL_TOKEN,
    allowedExtensions: extensions
      ? explained('HOLDALL_ALLOWED_EXTENSIONS: ', () => new AllowedFileExtensions(extensions))
      : undefined,
    model: readModel(env),
    tools: {
      environment: env,
      python: env.HOLDALL_PYTHON,
      hiddenPaths: tls ? [tls.key] : [],
      limits: readLimits(env),
    },
    speech: readSpeech(env),
    logLevel: readChoice(env, 'HOLDALL_LOG_LEVEL', LOG_LEVELS) ?? 'info',
  };
}

function readCommand(words: string[]): Config['command'] {
  const [first] = words;
  if (first === 'backup' || first === 'restore') {
    return words.length === 2 && words[1] ? first : refuse(`${first} takes one file. See --help`);
  }
  const typed = words.join(' ') || 'serve';
  return (
    COMMANDS.find((name) => name === typed) ?? refuse(`Unknown command "${typed}". See --help`)
  );
}

function readPort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  return refuse(`--port must be a number from 0 to 65535, not "${text}"`);
}

function readPublicUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  return refuse(
    `--public-url must be like https://holdall.example.com, with no path, not "${text}"`,
  );
}

function readModel(env: Environment): ModelEnvironment {
  return {
    provider: readChoice(env, 'HOLDALL_PROVIDER', Provider.options),
    model: env.HOLDALL_MODEL,
    baseUrl: env.HOLDALL_BASE_URL,
    apiKey: env.HOLDALL_API_KEY,
    contextTokens: readCount(env, 'HOLDALL_CONTEXT_TOKENS', LEAST_CONTEXT_TOKENS),
    api: readChoice(env, 'HOLDALL_MODEL_API', OpenAiApi.options),
    waitSeconds: readCount(env, 'HOLDALL_MODEL_WAIT_SECONDS', 1, LONGEST_WAIT_SECONDS),
    providerKeys: {
      anthropic: env.ANTHROPIC_API_KEY,
      openai: env.OPENAI_API_KEY,
      google: env.GEMINI_API_KEY,
    },
  };
}

function readSpeech(env: Environment): SpeechOptions {
  const { HOLDALL_SPEECH_URL: url, HOLDALL_SPEECH_KEY: key, HOLDALL_SPEECH_MODEL: model } = env;
  if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    refuse(`HOLDALL_SPEECH_URL must be like https://api.openai.com/v1, not "${url}"`);
  }
  return { url, key, model };
}

function readCount(
  env: Environment,
  name: string,
  least: number,
  most = Infinity,
): number | undefined {
  if (!env[name]) return undefined;
  const count = Number(env[name]);
  if (Number.isInteger(count) && count >= least && count <= most) return count;
  const range = `from ${least} ${most < Infinity ? `to ${most}` : 'up'}`;
  return refuse(`${name} must be a whole number ${range}, not "${env[name]}"`);
}

function readLimits(env: Environment): HostOptions['limits'] {
  const megabytes = readCount(env, 'HOLDALL_COMMAND_MEMORY_MB', 50);
  return {
    memoryBytes: megabytes && megabytes * 1e6,
    processes: readCount(env, 'HOLDALL_COMMAND_PROCESSES', 16),
  };
}

function readChoice<T>(env: Environment, name: string, choices: readonly T[]): T | undefined {
  const choice = choices.find((candidate) => candidate === env[name]);
  if (choice !== undefined || env[name] === undefined) return choice;
  return refuse(`${name} must be one of ${choices.join(', ')}, not "${env[name]}"`);
}

function explained<T>(prefix: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    return refuse(prefix + messageOf(error));
  }
}

function refuse(message: string): never {
  throw new HoldallError('cannot-start', message);
}
