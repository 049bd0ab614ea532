import { readFileSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { formatBytes } from '#protocol/format';
import type { FileDiff } from '#protocol/history';
import { LIMITS } from '#protocol/limits';
import { installation } from '../installation';
import type { HostOptions } from '../sandbox/host';
import { ParserSandbox } from '../sandbox/parser-sandbox';
import type { CoreDeps } from '../storage/core-deps';
import { readableOf, readAt, type ReadableFile } from '../storage/durable';
import { programPath } from '../storage/programs';
import type { EntryTable } from '../workspace/catalogue/entry-table';
import {
  fileStateOf,
  isFresh,
  isUntouched,
  type RegularFile,
} from '../workspace/catalogue/file-state';
import { hashOf } from '../workspace/index/digest';
import { Cache } from './cache';
import { Document } from './document';
import { formatOf, HEAD_BYTES, type Format } from './formats';
import {
  NOUNS,
  type Comparison,
  type Job,
  type Printed,
  type Rework,
  type Reworked,
  type SoundPart,
  type Task,
} from './jobs';
import { OcrLanguages } from './ocr/languages';
import { ReaderPool } from './reader-pool';
import { changedMeanwhile, INSTEAD } from './reader-process';
import { Results, sha256, type Lane, type Result, type Wanted } from './results';
import { renameOldTranscripts } from './speech/old-transcripts';
import { Speech, type SpeechOptions } from './speech/speech';

export interface DocumentLimits {
  fileBytes: number;
  memoryBytes: number;
  seconds: number;
  cacheBytes: number;
}

export interface DocumentOptions {
  limits?: Partial<DocumentLimits>;
  speech?: SpeechOptions;
  /** What the sandbox hides, and where Python is, for Whisper. */
  host?: HostOptions;
  /** The catalogue, which has the hash of most files. */
  entries?: Pick<EntryTable, 'withVersion'>;
  /** The hash of every content that the workspace or its history holds. */
  keptHashes?: () => string[];
}

export interface Opening {
  signal?: AbortSignal;
  /** In place of what the file's first bytes say. */
  format?: Format;
  /** Background work has a queue of its own, and yields the processor to everything else. */
  priority?: 'foreground' | 'background';
}

interface Source extends Required<Opening> {
  file: ReadableFile;
  state: RegularFile;
  /** Throws if the file has been written to since it was opened. */
  assertUnchanged(): Promise<void>;
  extension: string;
}

/** A file of the workspace, or a version from its history. */
export interface OfficeFile {
  path: string;
  size: number;
  open(): Promise<ReadableFile>;
}

export interface Content {
  file: ReadableFile;
  size: number;
}

const DEFAULT_LIMITS: DocumentLimits = {
  fileBytes: LIMITS.documentBytes,
  memoryBytes: 1e9,
  seconds: 60,
  cacheBytes: 500e6,
};
const LARGE_BYTES = 500e3;
/** A busy machine gives a background process about a tenth of its time. */
const BACKGROUND = { niceness: 10, patience: 10 };
/** How many times the limits a PDF may take to make. A Word page costs up to a second and 10 MB. */
const LAYOUT = { seconds: 5, memory: 2 };
/** OCR is slow, so its results outlast an upgrade. Raise this when it would read a page otherwise. */
const OCR_VERSION = 4;
/** A page's work is bounded by its size, so OCR that is late is on a busy machine, and is waited for. */
const OCR_PATIENCE = 10;

/** The one way from a file to Markdown and pictures. */
export class Documents {
  readonly ocrLanguages: OcrLanguages;
  readonly speech: Speech;
  /** Somebody has had the file of this version read, which may have failed in the background. */
  readonly made = new Emitter<string>();
  /** A file whose hash the catalogue lacked has been read through. */
  readonly hashed = new Emitter<RegularFile>();
  readonly #entries: DocumentOptions['entries'];
  #version?: string;
  readonly #limits: DocumentLimits;
  readonly #results: Results;
  readonly #pools: Record<Source['priority'], ReaderPool>;
  /** By version and change time, the hashes that the catalogue did not have. */
  readonly #hashes = new LRUCache<string, string>({ max: 10_000 });
  readonly #comparing = pLimit(2);
  readonly #closing = new AbortController();

  constructor(
    core: CoreDeps,
    { limits, entries, keptHashes, speech = {}, host = { environment: {} } }: DocumentOptions = {},
  ) {
    const { layout, log } = core;
    const sandbox = new ParserSandbox(layout, host, log);
    this.speech = new Speech(core, speech, { options: host, sandbox }, this.#closing.signal);
    this.#entries = entries;
    this.#limits = { ...DEFAULT_LIMITS, ...limits };
    const cache = new Cache(join(layout.state, 'documents'), this.#limits.cacheBytes, (folder) =>
      renameOldTranscripts(folder, this.speech.engine, keptHashes),
    );
    this.#results = new Results(cache, log);
    this.ocrLanguages = new OcrLanguages(join(layout.state, 'ocr'));
    const folders = async (): Promise<string[]> => [await this.ocrLanguages.ensureFolder()];
    this.#pools = {
      foreground: new ReaderPool({ sandbox, folders, niceness: 0 }),
      background: new ReaderPool({ sandbox, folders, niceness: BACKGROUND.niceness }),
    };
  }

  /** Nothing for plain text or an unknown format. It reads only the file's first bytes. */
  async open(file: FileHandle, name: string, opening: Opening = {}): Promise<Document | undefined> {
    return this.openVersion(file, { path: name, state: fileStateOf(await file.stat()) }, opening);
  }

  /** The same for a version from the history, which may be no file on the disk. */
  async openVersion(
    file: ReadableFile & Partial<Pick<FileHandle, 'stat'>>,
    { path: name, state }: { path: string; state: RegularFile },
    opening: Opening = {},
  ): Promise<Document | undefined> {
    const format = opening.format ?? (await formatOf(await readAt(file, 0, HEAD_BYTES), name));
    if (!format) return undefined;
    const { priority = 'foreground' } = opening;
    const signal = AbortSignal.any([this.#closing.signal, opening.signal ?? []].flat());
    const extension = format === 'office' ? extensionOf(name) : '';
    const seen = await file.stat?.();
    const assertUnchanged = async (): Promise<void> => {
      signal.throwIfAborted();
      const now = await file.stat?.();
      // Without the change time, which a rename alters too.
      if (now?.size !== seen?.size || now?.mtimeMs !== seen?.mtimeMs) throw changedMeanwhile();
    };
    const source = { file, state, assertUnchanged, format, extension, signal, priority };
    return new Document(format, {
      signal,
      get: (task, pdf) => this.#get(source, task, pdf),
      ocrLanguages: () => this.ocrLanguages.files(),
    });
  }

  /** Checks or changes an Office file in a reader. Nothing is cached, and nothing is written. */
  async rework(source: OfficeFile, rework: Rework, stop: AbortSignal): Promise<Reworked> {
    const { path, size } = source;
    const { memoryBytes, seconds } = this.#limits;
    this.#assertFits('office', size);
    const job: Job = { want: 'rework', rework, format: 'office', extension: extensionOf(path) };
    const signal = AbortSignal.any([this.#closing.signal, stop]);
    const file = await source.open();
    const reply = this.#pools.foreground.run(job, { file, size, memoryBytes, seconds, signal });
    return deserialize(await reply.finally(() => file.close())) as Reworked;
  }

  /** In a reader too, as large texts would stall the server. */
  compare(
    [old, now]: Content[],
    how: Omit<Comparison, 'oldBytes'>,
    stop: AbortSignal,
  ): Promise<FileDiff> {
    const { file: first, size: oldBytes } = old!;
    const job: Job = { want: 'compare', ...how, oldBytes, format: 'office', extension: '' };
    const read: ReadableFile['read'] = (into, offset, length, at) =>
      at < oldBytes
        ? first.read(into, offset, Math.min(length, oldBytes - at), at)
        : now!.file.read(into, offset, length, at - oldBytes);
    const both = { file: { read, close: () => Promise.resolve() }, size: oldBytes + now!.size };
    const run = { ...both, ...this.#limits, signal: AbortSignal.any([this.#closing.signal, stop]) };
    return this.#comparing(
      async () => deserialize(await this.#pools.foreground.run(job, run)) as FileDiff,
    );
  }

  /** Of a Word file that is not in the workspace. */
  async pdfOf(docx: Buffer, stop: AbortSignal): Promise<Buffer> {
    const reply = await this.#pools.foreground.run(
      { want: 'pdf', format: 'office', extension: '.docx' },
      {
        file: readableOf(docx),
        size: docx.length,
        memoryBytes: this.#limits.memoryBytes * LAYOUT.memory,
        seconds: this.#limits.seconds * LAYOUT.seconds,
        signal: AbortSignal.any([this.#closing.signal, stop]),
      },
    );
    return (deserialize(reply) as Printed).pdf;
  }

  /** It changes whenever some file might be read otherwise than before. */
  async describeReaders(): Promise<string> {
    const languages = Object.keys(await this.ocrLanguages.files());
    return sha256([this.#readersVersion, languages, this.speech.engine].join());
  }

  /** Removes what was made from any other content. */
  keepOnly(isKept: (hash: string) => boolean): Promise<void> {
    return this.#results.keepOnly(isKept);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(Object.values(this.#pools).map((pool) => pool.close()));
    await Promise.all([this.#results.idle(), this.speech.idle()]);
  }

  /** The bundle's entry names each reader's chunk by its hash, so it changes when any reader does. */
  get #readersVersion(): string {
    return (this.#version ??= sha256(
      installation.version + readFileSync(programPath('extractor'), 'utf8'),
    ));
  }

  async #get(source: Source, task: Task, pdf?: Buffer): Promise<Result> {
    const { file, state, format, extension, signal, priority } = source;
    this.#assertFits(format, state.size);
    if (format === 'audio' && task.want === 'markdown') return this.#transcript(source);
    const job: Job = { ...task, format: pdf ? 'pdf' : format, extension };
    const patience = priority === 'background' ? BACKGROUND.patience : 1;
    const times = task.want === 'pdf' ? LAYOUT : { seconds: patience, memory: 1 };
    const seconds = this.#limits.seconds * times.seconds * (task.want === 'ocr' ? OCR_PATIENCE : 1);
    const memoryBytes = this.#limits.memoryBytes * times.memory;
    const input = pdf ? { file: readableOf(pdf), size: pdf.length } : { file, size: state.size };
    const make = async (): Promise<Buffer> => {
      const run = { ...input, memoryBytes, seconds, signal };
      // Also after a refusal, which would else be remembered for content that it is not about.
      return this.#pools[priority].run(job, run).finally(() => source.assertUnchanged());
    };
    const inputs =
      task.want === 'ocr'
        ? [OCR_VERSION, { ...job, languages: Object.keys(task.languages) }]
        : [this.#readersVersion, job];
    return this.#resultOf(source, { inputs, lane: laneOf(source, task), make });
  }

  async #resultOf(source: Source, wanted: Omit<Wanted, 'hash' | 'signal'>): Promise<Result> {
    const { signal, state, priority } = source;
    const result = await this.#results.get({ ...wanted, hash: await this.#hashOf(source), signal });
    const isNew = Buffer.isBuffer(result) && priority === 'foreground';
    if (isNew) this.made.emit(state.version);
    return result;
  }

  #assertFits(format: Format, size: number): void {
    const { fileBytes } = this.#limits;
    if (size <= fileBytes) return;
    const problem = `This ${NOUNS[format]} is over ${formatBytes(fileBytes)}`;
    throw new HoldallError('too-large', `${problem}. ${INSTEAD}`);
  }

  async #transcript(source: Source): Promise<Result> {
    const { file, state, signal, priority } = source;
    const isBackground = priority === 'background';
    const run = { ...this.#limits, file, size: state.size, signal };
    const partFrom = async (from: number): Promise<SoundPart | undefined> => {
      const job: Job = { want: 'sound', from, format: 'audio', extension: '' };
      return deserialize(await this.#pools[priority].run(job, run)) as SoundPart | undefined;
    };
    const recording = { file, size: state.size, signal, isBackground, partFrom };
    const make = async (): Promise<Buffer> =>
      Buffer.from(await this.speech.transcribe(recording).finally(() => source.assertUnchanged()));
    const lane = isBackground ? 'idleSpeech' : 'speech';
    return this.#resultOf(source, { inputs: this.speech.engine, lane, make });
  }

  async #hashOf(source: Source): Promise<string> {
    const now = source.state;
    if (now.hash) return now.hash;
    for (const { state } of this.#entries?.withVersion(now.version) ?? []) {
      if (state.kind === 'file' && state.hash && isUntouched(state, now)) return state.hash;
    }
    // With the change time, as a program can rewrite a file and then put its modification time back.
    const version = `${now.version} ${now.changedAt}`;
    const known = this.#hashes.get(version);
    if (known) return known;
    const wasFresh = isFresh(now);
    const hash = await hashOf(source.file, now.size, source.signal);
    this.#hashes.set(version, hash);
    const isSettled =
      !wasFresh &&
      source.assertUnchanged().then(
        () => true,
        () => false,
      );
    if (await isSettled) this.hashed.emit({ ...now, hash });
    return hash;
  }
}

function laneOf({ priority, format, state }: Source, { want }: Task): Lane {
  if (priority === 'background') return want === 'markdown' ? 'background' : 'idleOcr';
  if (want === 'ocr') return 'ocr';
  if (want === 'pdf') return 'layout';
  const isQuick = format === 'image' || (format === 'pdf' && want === 'picture');
  return isQuick || state.size < LARGE_BYTES ? 'small' : 'large';
}
