import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { hasCode, type HoldallError } from '#protocol/errors';
import { unlessAborted } from '../storage/concurrency';
import type { Cache } from './cache';

/** Each lane has its own queue, so no job waits behind one of another kind. */
export type Lane =
  'small' | 'large' | 'layout' | 'ocr' | 'speech' | 'background' | 'idleOcr' | 'idleSpeech';

/** Fresh from a reader, or in the cache. */
export type Result = Buffer | FileHandle;

export interface Wanted {
  /** Of the content that it is made from. */
  hash: string;
  /** All else that the result depends on. */
  inputs: unknown;
  lane: Lane;
  signal: AbortSignal;
  make: () => Promise<Buffer>;
}

/** Makes each result once, however many ask for it and whenever they do. */
export class Results {
  readonly #lanes = {
    small: pLimit(3),
    large: pLimit(1),
    layout: pLimit(1),
    ocr: pLimit(1),
    speech: pLimit(1),
    background: pLimit(1),
    idleOcr: pLimit(1),
    idleSpeech: pLimit(1),
  };
  /** A result stays here until it is in the cache. */
  readonly #making = new Map<string, Promise<Buffer | undefined>>();
  readonly #storing = new Set<Promise<void>>();
  readonly #refusals = new LRUCache<string, HoldallError>({ max: 1000 });

  constructor(
    private readonly cache: Cache,
    private readonly log: Logger,
  ) {}

  async get({ hash, inputs, lane, signal, make }: Wanted): Promise<Result> {
    const key = keyOf(hash, inputs);
    const known = await this.#known(key, signal);
    if (known) return known;
    // A job counts as begun only once it has its turn, so nobody waits in another's queue.
    const turn = this.#lanes[lane](async () => {
      signal.throwIfAborted();
      // Another caller may begin while the cache is asked.
      do {
        const found = await this.#known(key, signal);
        if (found) return found;
      } while (this.#making.has(key));
      return this.#make(key, make);
    });
    try {
      await unlessAborted(turn.then(), signal);
    } catch (error) {
      turn.then((late) => ('close' in late ? late.close() : undefined)).catch(() => undefined);
      throw error;
    }
    return turn;
  }

  async keepOnly(isKept: (hash: string) => boolean): Promise<void> {
    await this.idle();
    await this.cache.keepOnly((key) => isKept(key.split('-')[0] ?? ''));
  }

  async idle(): Promise<void> {
    await Promise.all(this.#storing);
  }

  async #known(key: string, signal: AbortSignal): Promise<Result | undefined> {
    const making = this.#making.get(key);
    if (making) await unlessAborted(making.then(), signal);
    const refusal = this.#refusals.get(key);
    if (refusal) throw refusal;
    return (await making) ?? this.cache.open(key);
  }

  #make(key: string, make: () => Promise<Buffer>): Promise<Buffer> {
    const made = make();
    const outcome = made.catch((error: unknown) => {
      if (hasCode(error, 'unreadable', 'too-large')) this.#refusals.set(key, error);
      this.#making.delete(key);
      return undefined;
    });
    this.#making.set(key, outcome);
    const storing = outcome.then(async (bytes) => {
      if (bytes) {
        // The caller has its answer by now, so a full disk only makes the next read slow.
        await this.cache
          .put(key, bytes)
          .catch((err: unknown) => this.log.warn({ err }, 'Could not cache a document'));
        this.#making.delete(key);
      }
      this.#storing.delete(storing);
    });
    this.#storing.add(storing);
    return made;
  }
}

export function keyOf(hash: string, inputs: unknown): string {
  return `${hash}-${sha256(JSON.stringify(inputs))}`;
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
