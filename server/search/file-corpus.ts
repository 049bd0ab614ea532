import type { FileHandle } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { isWithin, nameOf } from '#protocol/paths';
import { passagesOfDocument, passagesOfText } from '#protocol/search/passages';
import type { Documents } from '../documents/documents';
import { hasOcrSlots, ocrGapIn, withoutOcrNotes } from '../documents/scanned-pages';
import { textOf } from '../documents/text-file';
import { namesOf, ROOT, TEMP, type WorkspacePath } from '../workspace/path';
import { detectFileEncoding } from '../workspace/text/text-encoding';
import type { Workspace } from '../workspace/workspace';
import type { Corpus, Reading } from './indexer';
import type { Outcome, TextIndex, VersionedSource } from './text-index';

const SKIPPED_FOLDERS = ['.git', 'node_modules', '.venv', '__pycache__'];
/** About 2,000 pages. The rest of a large export would fill the index with numbers. */
const MOST_CHARS = 4_000_000;
const PASSAGES_A_STEP = 12;

export const NOT_TEXT = new HoldallError('unreadable', 'This is not text or a known document');
const TOO_LONG =
  "Only its first 4 million characters are indexed. The agent's search reads it all.";

export function isSkipped(path: string): boolean {
  return namesOf(path as WorkspacePath).some((name) => SKIPPED_FOLDERS.includes(name));
}

/** The files of the catalogue. To index them is also to read them ahead of the agent's asking. */
export class FileCorpus implements Corpus {
  constructor(
    private readonly workspace: Workspace,
    private readonly documents: Documents,
  ) {}

  /** To follow a part of the feed twice, as after a crash, costs a reading at worst. */
  async follow(index: TextIndex): Promise<{ keys: string[]; cursor: number }> {
    const readers = await this.documents.describeReaders();
    if (index.recall('readers') !== readers) index.readAgain(ROOT);
    index.remember('readers', readers);

    const keys: string[] = [];
    for (let from = index.recall('cursor'); ; await nextTurn()) {
      const { feed } = this.workspace.catalogue;
      const { cursor, changes } = feed.read(from);
      // Each commit of the first scan would else have everything listed anew.
      if (!changes) return { keys: feed.hasBegun ? [ROOT] : [], cursor };
      if (cursor === from) return { keys, cursor };
      for (const change of changes) {
        const { kind, path, state } = change;
        if (change.from) await index.move(change.from, path, nameOf(path));
        // An edit can leave the version as it was.
        if (kind === 'changed' && state.kind === 'file') index.readAgain(path);
        if (!isSkipped(path) || change.from) keys.push(path);
      }
      from = cursor;
    }
  }

  /** What a link leads to is found under its own name. */
  *list(key: string): Generator<VersionedSource> {
    const { entries } = this.workspace.catalogue;
    const at = key as WorkspacePath;
    for (const { path, state } of entries.below(at).concat(entries.get(at) ?? [])) {
      if (state.kind !== 'file' || isSkipped(path)) continue;
      // The extension has a say in how a file is read. What has just arrived is read first.
      const version = state.version + extensionOf(path);
      const changedAt = Math.round(state.changedAt) || Date.now();
      yield { key: path, name: nameOf(path), changedAt, version };
    }
  }

  /** The quick reading takes the text that a file holds. Scans and speech wait for the slow one. */
  async read(reading: Reading): Promise<Outcome> {
    const { source, signal } = reading;
    const file = await this.workspace.open(source.key as WorkspacePath);
    try {
      const document = await this.documents.open(file, source.key, {
        signal,
        priority: 'background',
      });
      if (!document) return await this.#readText(file, reading);
      const isSlow = source.stage === 'slow';
      const hasNoText = document.format === 'image' || document.format === 'audio';
      // The model is about to be shown an attached picture.
      if (isSlow && document.format === 'image' && isWithin(source.key, TEMP)) {
        await document.picture();
      }
      const pieces = isSlow
        ? document.text({ keepLineNumbers: true })
        : hasNoText
          ? []
          : document.draft();
      const markdown = await startOf(pieces, reading);
      await store(passagesOfDocument(withoutOcrNotes(markdown)), reading);
      if (!isSlow && (hasNoText || hasOcrSlots(markdown))) return { next: 'slow' };
      return (isSlow && ocrGapIn(markdown)) || outcomeOf(markdown);
    } finally {
      await file.close();
    }
  }

  async #readText(file: FileHandle, reading: Reading): Promise<Outcome> {
    const encoding = await detectFileEncoding(file);
    if (!encoding) throw NOT_TEXT;
    const text = await startOf(textOf(file, encoding, reading.signal), reading);
    await store(passagesOfText(text), reading);
    return outcomeOf(text);
  }
}

function outcomeOf(text: string): Outcome {
  return text.length < MOST_CHARS ? {} : { problem: TOO_LONG };
}

async function startOf(
  pieces: AsyncIterable<string> | string[],
  { pause }: Reading,
): Promise<string> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length >= MOST_CHARS) break;
    await pause();
  }
  return text.slice(0, MOST_CHARS);
}

async function store(
  passages: ReturnType<typeof passagesOfText>,
  { index, source, pause }: Reading,
): Promise<void> {
  index.clear(source);
  const step = [];
  for (const passage of passages) {
    if (step.push(passage) < PASSAGES_A_STEP) continue;
    if (!index.append(source, step.splice(0))) return;
    await pause();
  }
  if (step.length > 0) index.append(source, step);
}
