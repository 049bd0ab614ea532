// A turn's record as the app and the model see it.
import { buffer } from 'node:stream/consumers';
import { structuredPatch } from 'diff';
import type { FileChange, FileDiff, SkippedChange, UndoResult } from '#protocol/files';
import { LIMITS } from '#protocol/limits';
import { folderOf } from '../workspace/path';
import { decodeText, detectEncoding } from '../workspace/text/text-encoding';
import type { Copies } from './copies';
import type { FileState } from './file-state';
import type { RecordedChange, Undone } from './turn-log';

const DIFF_TIMEOUT_MS = 500;

/** Leaves out a folder whose coming or going shows from what is in it. */
export function worthListing(changes: RecordedChange[]): RecordedChange[] {
  const parents = new Set(changes.map(({ path }) => folderOf(path)));
  return changes.filter(({ path, before, after }) => !parents.has(path) || (before && after));
}

export function describeChange(
  { path, before, after, uncertain }: RecordedChange,
  copies: Copies,
): FileChange {
  const state = after ?? before;
  return {
    path,
    kind: state && state.kind !== 'link' ? state.kind : 'other',
    change: !before ? 'created' : after ? 'changed' : 'deleted',
    size: state?.kind === 'file' ? state.size : 0,
    ...(uncertain && { uncertain }),
    ...(before?.kind === 'file' && !copies.has(before.hash) && { unrestorable: true }),
  };
}

export function describeUndo(changes: RecordedChange[], skipped: SkippedChange[]): UndoResult {
  const listed = worthListing(changes);
  const paths = (how: Undone): string[] =>
    listed.filter(({ undone }) => undone === how).map(({ path }) => path);
  return { restored: paths('restored'), removed: paths('removed'), skipped };
}

export async function diffOf({ before, after }: RecordedChange, copies: Copies): Promise<FileDiff> {
  const [old, current] = [await textOf(before, copies), await textOf(after, copies)];
  if (typeof old !== 'string') return old;
  if (typeof current !== 'string') return current;
  const patch = structuredPatch('', '', old, current, '', '', {
    context: 3,
    timeout: DIFF_TIMEOUT_MS,
  });
  if (!patch) return { kind: 'unavailable', reason: 'too-large' };
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => {
    const shown = lines.filter((line) => !line.startsWith('\\'));
    return { oldStart, newStart, lines: shown.map((line) => line.replace(/\r$/, '')) };
  });
  return { kind: 'text', hunks };
}

async function textOf(state: FileState | undefined, copies: Copies): Promise<string | FileDiff> {
  if (!state) return '';
  if (state.kind !== 'file') return { kind: 'unavailable', reason: 'not-text' };
  if (state.size > LIMITS.textBytes) return { kind: 'unavailable', reason: 'too-large' };
  if (!copies.has(state.hash)) return { kind: 'unavailable', reason: 'no-copy' };
  const bytes = await buffer(copies.read(state.hash));
  const encoding = detectEncoding(bytes);
  return encoding ? decodeText(bytes, encoding) : { kind: 'unavailable', reason: 'not-text' };
}
