import { join } from 'node:path';
import { Emitter } from '#protocol/emitter';
import { HoldallError, messageOf } from '#protocol/errors';
import type { SpeechStatus } from '#protocol/speech';
import { surveyHost } from '../../sandbox/host';
import { findPython } from '../../sandbox/python/interpreter';
import type { CoreDeps } from '../../storage/core-deps';
import { assertFits, spaceAt } from '../../storage/free-space';
import { transcribeAt, usualModelAt } from './endpoint';
import { markdownOf, type Recording } from './transcript';
import { Whisper, type Machine } from './whisper';

export interface SpeechOptions {
  /** An OpenAI-compatible endpoint. Without one, Whisper runs here. */
  url?: string;
  key?: string;
  model?: string;
}

const DEFAULT_MODEL = 'openai/whisper-small';
const DOWNLOADS: Record<string, string> = {
  'openai/whisper-tiny': '150 MB',
  'openai/whisper-base': '290 MB',
  'openai/whisper-small': '970 MB',
};
const NEEDED_BYTES = 2e9;
/** onnxruntime, which Whisper needs to skip silence, has no wheels for a later Python. */
const MINOR_VERSIONS = { oldest: 10, newest: 14 };
/** About ten minutes of a voice memo. Longer ones, and most videos, wait until they are asked for. */
const MOST_BACKGROUND_BYTES = 10e6;

/** Whisper would do, once the owner agrees to install it. */
export class WhisperMissing extends HoldallError {
  constructor() {
    super('conflict', 'To transcribe recordings, install Whisper under Settings, Files');
  }
}

/** Turns a recording into timed text, here or at the endpoint that the owner has named. */
export class Speech {
  readonly installed = new Emitter();
  readonly #model: string;
  #whisper?: Promise<Whisper>;
  #installing?: Promise<void>;
  #step = '';
  #failure?: string;

  constructor(
    private readonly core: CoreDeps,
    private readonly options: SpeechOptions,
    private readonly machine: Pick<Machine, 'options' | 'sandbox'>,
    private readonly closing: AbortSignal,
  ) {
    this.#model = options.model ?? (options.url ? usualModelAt(options.url) : DEFAULT_MODEL);
  }

  /** All that a transcript depends on, but for the recording. */
  get engine(): string {
    return [this.options.url, this.#model].join();
  }

  /** What the owner is asked to agree to. */
  get download(): string {
    const size = DOWNLOADS[this.#model];
    const weights = `${this.#model}${size ? ` from Hugging Face (${size})` : ''}`;
    return `Fetches faster-whisper from PyPI (150 MB) and ${weights}, once. Recordings stay on the server.`;
  }

  async status(): Promise<SpeechStatus> {
    const { url } = this.options;
    if (url) return { state: 'endpoint', detail: `${this.#model} at ${new URL(url).host}` };
    const whisper = await this.#findWhisper().catch(messageOf);
    if (typeof whisper === 'string') return { state: 'unavailable', detail: whisper };
    if (this.#installing) return { state: 'installing', detail: this.#step };
    if (whisper.isInstalled) return { state: 'installed', detail: this.#model };
    if (this.#failure) return { state: 'failed', detail: this.#failure };
    return { state: 'missing', detail: this.download };
  }

  /** Only once the owner has agreed. It joins an install that is under way. */
  install(): Promise<void> {
    return (this.#installing ??= this.#install().finally(() => {
      this.#installing = undefined;
      this.core.notices.emit({ topic: 'settings' });
    }));
  }

  async transcribe(recording: Recording): Promise<string> {
    const { url, key } = this.options;
    // An endpoint may charge, and is sent nothing that nobody asked to have read.
    if (recording.isBackground && (url || recording.size > MOST_BACKGROUND_BYTES)) {
      throw new HoldallError('conflict', 'This recording is transcribed when it is first read');
    }
    const model = this.#model;
    if (url) return markdownOf(await transcribeAt({ url, key, model }, recording), model);
    const whisper = await this.#findWhisper();
    if (!whisper.isInstalled) throw new WhisperMissing();
    return markdownOf(await whisper.transcribe(recording), model);
  }

  async idle(): Promise<void> {
    await this.#installing?.catch(() => undefined);
  }

  async #install(): Promise<void> {
    if (this.options.url) return;
    const { disk, layout, notices } = this.core;
    const onStep = (step: string): void => {
      this.#step = step;
      notices.emit({ topic: 'settings' });
    };
    try {
      const whisper = await this.#findWhisper();
      if (whisper.isInstalled) return;
      assertFits(NEEDED_BYTES, (await spaceAt(disk, layout.state)).usable);
      await whisper.install(onStep, this.closing);
    } catch (cause) {
      this.#failure = messageOf(cause);
      throw new HoldallError('io-failed', `Whisper did not install. ${this.#failure}`, { cause });
    }
    this.installed.emit();
  }

  #findWhisper(): Promise<Whisper> {
    const { oldest, newest } = MINOR_VERSIONS;
    const unavailable = (why: string): never => {
      const needs = `Python 3.${oldest} to 3.${newest} on the server, or HOLDALL_SPEECH_URL`;
      throw new HoldallError('conflict', `Transcribing needs ${needs}: ${why}`);
    };
    return (this.#whisper ??= (async () => {
      const { layout } = this.core;
      const { options } = this.machine;
      const host = await surveyHost(layout, options);
      const python = await findPython(host, options).catch((e) => unavailable(messageOf(e)));
      const minor = Number(python.version.split('.')[1]);
      if (minor < oldest || minor > newest) unavailable(`this is Python ${python.version}`);
      const machine = { ...this.machine, host, python };
      return new Whisper(join(layout.state, 'speech'), this.#model, machine);
    })());
  }
}
