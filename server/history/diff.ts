// Two states of a path, compared for a person.
import { hasCode, HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { formatBytes, formatCount } from '#protocol/format';
import type { FileDiff } from '#protocol/history';
import { LIMITS } from '#protocol/limits';
import { officeKindOf } from '#protocol/office-files';
import { lossesBetween, type Inventory } from '../documents/compare/losses';
import type { Document } from '../documents/document';
import type { Content, Documents } from '../documents/documents';
import type { Rework, Reworked } from '../documents/jobs';
import { INSTEAD } from '../documents/reader-process';
import { sha256 } from '../documents/results';
import { readableOf } from '../storage/durable';
import { hasSameContent, type KnownFile } from '../workspace/catalogue/file-state';
import { detectFileEncoding } from '../workspace/text/text-encoding';
import { notesOn, type Side } from './report';
import type { VersionReader } from './version-reader';
import { idOf } from './versions';

interface DiffDeps {
  reader: VersionReader;
  documents: Documents;
  signal: AbortSignal;
}

/** A side that is no file, or an empty one, is read as nothing. */
interface Opened extends Content {
  name: string;
  known?: KnownFile;
  document?: Document;
}

const NAMES = ['The earlier version', 'The later version'];
/** Scanned pages are read by OCR first. What has been read is kept for the next try. */
const MOST_MINUTES = 3;

export async function diffOf(sides: [Side, Side], deps: DiffDeps): Promise<FileDiff> {
  const files = sides.map(({ path, state }) =>
    state?.kind === 'file' ? { path, state } : undefined,
  );
  const isKept = await Promise.all(files.map(async (file) => !!file && deps.reader.has(file)));
  const [before, after] = files.map((file, nth) =>
    isKept[nth] ? idOf(file!.path, file!.state) : undefined,
  );
  const [old, now] = files;
  const { notes: own = [], ...diff }: FileDiff =
    old && now && hasSameContent(old.state, now.state)
      ? { kind: 'text', hunks: [] }
      : files.some((file, nth) => file && !isKept[nth])
        ? { kind: 'unavailable', reason: 'no-copy' }
        : await compareFiles(files, deps);
  const notes = [...notesOn(...sides), ...own];
  return { ...diff, ...(notes[0] && { notes }), versions: { before, after } };
}

async function compareFiles(files: (KnownFile | undefined)[], deps: DiffDeps): Promise<FileDiff> {
  const { reader, documents } = deps;
  const timeUp = AbortSignal.timeout(MOST_MINUTES * 60_000);
  const signal = AbortSignal.any([deps.signal, timeUp]);
  const sides: Opened[] = [];
  try {
    for (const [nth, known] of files.entries()) {
      const file = known ? await reader.open(known) : readableOf(Buffer.alloc(0));
      const side: Opened = { file, size: known?.state.size ?? 0, name: NAMES[nth]!, known };
      sides.push(side);
      side.document = known && (await documents.openVersion(file, known, { signal }));
    }
    const isRead = ({ document }: Opened): boolean => /office|pdf/.test(document?.format ?? '');
    if (sides.some(isRead)) return await compareDocuments(sides, { ...deps, signal });
    for (const side of sides) {
      if (side.document || !(await detectFileEncoding(side.file)))
        return { kind: 'unavailable', reason: 'not-text' };
      assertFits(side);
    }
    return await documents.compare(sides, { as: 'text' }, signal);
  } catch (error) {
    if (timeUp.aborted)
      return tooLarge(
        `It takes over ${MOST_MINUTES} minutes to read. Another try goes on from there.`,
      );
    if (hasCode(error, 'too-large', 'timed-out')) return tooLarge(error.message);
    if (!hasCode(error, 'unreadable')) throw error;
    return { kind: 'unavailable', reason: 'unreadable', notes: [error.message] };
  } finally {
    await Promise.all(sides.map(({ file }) => file.close()));
  }
}

async function compareDocuments(sides: Opened[], deps: DiffDeps): Promise<FileDiff> {
  const [texts, inventories]: [Content[], (Inventory | undefined)[]] = [[], []];
  for (const side of sides) {
    const extension = extensionOf(side.known?.path ?? '');
    const task = { kind: 'inventory', extension, isForDiff: true } as const;
    const { inventory } = await rework(side, task, deps);
    inventories.push(inventory);
    texts.push(await textOf(hasTracked(inventory) ? await asAccepted(side, deps) : side));
  }
  const looks = inventories.map((one) => one?.looks?.slides ?? []);
  const diff = await deps.documents.compare(texts, { as: 'markdown', looks }, deps.signal);
  const [old, now] = inventories;
  if (!now?.looks) return diff;
  const { dropped, fault } = lossesBetween(old, now);
  const notIn = (some: number[], others: number[]): number =>
    some.filter((one) => !others.includes(one)).length;
  const [had, has] = [old?.looks?.pictures ?? [], now.looks.pictures];
  const replaced = Math.min(notIn(had, has), notIn(has, had));
  const notes =
    replaced > 0 ? [`It has other pictures in place of ${formatCount(replaced, 'picture')}.`] : [];
  return { ...diff, notes, fault, hasTracked: hasTracked(now), ...(dropped[0] && { dropped }) };
}

function hasTracked(inventory?: Inventory): boolean {
  return !!inventory?.counts?.['tracked change'];
}

/** So that a tracked change reads as the change that it is. A file that cannot be edited keeps its marks. */
async function asAccepted(side: Opened, deps: DiffDeps): Promise<Opened> {
  const accepting = rework(side, { kind: 'tracked', decision: { action: 'accept' } }, deps);
  const bytes = (await accepting.catch(() => undefined))?.bytes;
  if (!bytes) return side;
  const { path, state } = side.known!;
  const copy = { path, state: { ...state, version: '', size: bytes.length, hash: sha256(bytes) } };
  return { ...side, document: await deps.documents.openVersion(readableOf(bytes), copy, deps) };
}

async function rework({ known, size }: Opened, task: Rework, deps: DiffDeps): Promise<Reworked> {
  if (!known || !officeKindOf(known.path)) return { notes: [] };
  const source = { path: known.path, size, open: () => deps.reader.open(known) };
  return deps.documents.rework(source, task, deps.signal);
}

async function textOf({ document, size, name }: Opened): Promise<Content> {
  const pieces: Buffer[] = [];
  try {
    if (!document && size > 0)
      throw new HoldallError('unreadable', 'It is damaged, or no document.');
    for await (const piece of document?.text() ?? []) pieces.push(Buffer.from(piece));
  } catch (error) {
    if (!hasCode(error, 'unreadable', 'too-large', 'timed-out')) throw error;
    throw new HoldallError(error.code, `${name} cannot be read. ${error.message}`);
  }
  const bytes = Buffer.concat(pieces);
  assertFits({ name, size: bytes.length });
  return { file: readableOf(bytes), size: bytes.length };
}

function assertFits({ name, size }: Pick<Opened, 'name' | 'size'>): void {
  if (size <= LIMITS.comparedBytes) return;
  const most = formatBytes(LIMITS.comparedBytes);
  throw new HoldallError('too-large', `${name} has more than ${most} of text.`);
}

function tooLarge(why: string): FileDiff {
  return { kind: 'unavailable', reason: 'too-large', notes: [why.replace(INSTEAD, '').trim()] };
}
