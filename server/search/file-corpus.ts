import type { FileHandle } from 'node:fs/promises';
import { hasCode } from '#protocol/errors';
import { passagesOfDocument, passagesOfText } from '#protocol/search/passages';
import type { Documents } from '../documents/documents';
import { hasOcrSlots, withoutOcrNotes } from '../documents/scanned-pages';
import { textOf } from '../documents/text-file';
import { namesOf, ROOT, type WorkspacePath } from '../workspace/path';
import type { WorkspaceReader } from '../workspace/reader';
import { detectFileEncoding } from '../workspace/text/text-encoding';
import type { WorkspaceEntry } from '../workspace/workspace';
import type { Corpus, Reading } from './indexer';
import type { VersionedSource } from './text-index';

export const SKIPPED_FOLDERS = ['.git', 'node_modules', '.venv', '__pycache__'];
/** About 2,000 pages. The rest of a large export would fill the index with numbers. */
const MOST_CHARS = 4_000_000;
const PASSAGES_A_STEP = 12;

export class FileCorpus implements Corpus {
  constructor(
    private readonly workspace: WorkspaceReader,
    private readonly documents: Documents,
  ) {}

  async *list(key: string): AsyncGenerator<VersionedSource> {
    const path = key as WorkspacePath;
    if (namesOf(path).some((name) => SKIPPED_FOLDERS.includes(name))) return;
    try {
      for await (const entry of this.#entriesAt(path)) {
        const { kind, isLink, name, modifiedAt: changedAt, version } = entry;
        // What a link leads to is found under its own name.
        if (kind === 'file' && !isLink) yield { key: entry.path, name, changedAt, version };
      }
    } catch (error) {
      if (!hasCode(error, 'not-found', 'not-a-folder', 'outside-workspace', 'permission-denied')) {
        throw error;
      }
    }
  }

  /** The quick reading takes the text that a file holds. Scans and speech wait for the slow one. */
  async read(reading: Reading): Promise<boolean> {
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
      const pieces = isSlow ? document.text() : hasNoText ? [] : document.draft();
      const markdown = await startOf(pieces, reading);
      await store(passagesOfDocument(withoutOcrNotes(markdown)), reading);
      return !isSlow && (hasNoText || hasOcrSlots(markdown));
    } finally {
      await file.close();
    }
  }

  async #readText(file: FileHandle, reading: Reading): Promise<false> {
    const encoding = await detectFileEncoding(file);
    const text = await startOf(encoding ? textOf(file, encoding, reading.signal) : [], reading);
    await store(passagesOfText(text), reading);
    return false;
  }

  async *#entriesAt(path: WorkspacePath): AsyncGenerator<WorkspaceEntry> {
    const entry = path === ROOT ? undefined : await this.workspace.describe(path);
    if (entry) yield entry;
    if (path !== ROOT && (entry?.kind !== 'folder' || entry.isLink)) return;
    yield* this.workspace.walk(path, { enter: ({ name }) => !SKIPPED_FOLDERS.includes(name) });
  }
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
