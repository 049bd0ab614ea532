// Two states of a path, compared for a person.
import { buffer } from 'node:stream/consumers';
import { structuredPatch } from 'diff';
import type { FileDiff } from '#protocol/history';
import { LIMITS } from '#protocol/limits';
import type { WorkspacePath } from '../workspace/path';
import { decodeText, detectEncoding } from '../workspace/text/text-encoding';
import type { VersionReader } from './version-reader';
import { hasSameContent, type FileState } from '../workspace/catalogue/file-state';

export interface Side {
  path: WorkspacePath;
  state?: FileState;
}

interface Text {
  text: string;
  encoding?: string;
}

const DIFF_TIMEOUT_MS = 500;

export async function diffOf(from: Side, to: Side, reader: VersionReader): Promise<FileDiff> {
  const notes = notesOn(from, to);
  const diff = await linesOf(from, to, reader, notes);
  return notes.length > 0 ? { ...diff, notes } : diff;
}

/** What differs besides content. */
export function notesOn(from: Side, to: Side): string[] {
  const [old, now] = [from.state, to.state];
  const notes: string[] = [];
  if (old && now && from.path !== to.path) notes.push(`Renamed from ${from.path}.`);
  if (old && now && old.kind !== now.kind) notes.push(`A ${old.kind} became a ${now.kind}.`);
  else if (old && now && 'mode' in old && 'mode' in now && old.mode !== now.mode) {
    notes.push(`Permissions changed from ${octal(old.mode)} to ${octal(now.mode)}.`);
  }
  if (old?.kind === 'link') notes.push(`The link led to ${old.target}.`);
  if (now?.kind === 'link') notes.push(`The link leads to ${now.target}.`);
  return notes;
}

/** Adds to `notes` what it leaves out of the lines. */
async function linesOf(
  from: Side,
  to: Side,
  reader: VersionReader,
  notes: string[],
): Promise<FileDiff> {
  const [a, b] = [from.state, to.state];
  if (a?.kind === 'file' && b?.kind === 'file' && hasSameContent(a, b)) {
    return { kind: 'text', hunks: [] };
  }
  const [old, now] = [await textOf(from, reader), await textOf(to, reader)];
  if ('kind' in old) return old;
  if ('kind' in now) return now;
  if (old.encoding && now.encoding) notes.push(...notesOnText(old, now));
  const patch = structuredPatch('', '', asLines(old), asLines(now), '', '', {
    context: 3,
    timeout: DIFF_TIMEOUT_MS,
  });
  if (!patch) return { kind: 'unavailable', reason: 'too-large' };
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }));
  return { kind: 'text', hunks };
}

function notesOnText(old: Text, now: Text): string[] {
  const [oldEnds, newEnds] = [lineEndsOf(old), lineEndsOf(now)];
  const [hadEnd, hasEnd] = [old, now].map(({ text }) => /[\r\n]$/.test(text));
  return [
    old.encoding !== now.encoding &&
      `The encoding changed from ${old.encoding} to ${now.encoding}.`,
    oldEnds && newEnds && oldEnds !== newEnds && `Line ends changed from ${oldEnds} to ${newEnds}.`,
    old.text &&
      now.text &&
      hadEnd !== hasEnd &&
      `The last line end was ${hasEnd ? 'added' : 'removed'}.`,
  ].filter((note): note is string => !!note);
}

function lineEndsOf({ text }: Text): string {
  const kinds = { CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ };
  return Object.entries(kinds)
    .flatMap(([name, pattern]) => (pattern.test(text) ? name : []))
    .join(' and ');
}

/** Line ends get a note, where they would otherwise make every line differ. */
function asLines({ text }: Text): string {
  return text && text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n');
}

async function textOf({ path, state }: Side, reader: VersionReader): Promise<Text | FileDiff> {
  if (state?.kind !== 'file') return { text: '' };
  if (state.size > LIMITS.textBytes) return { kind: 'unavailable', reason: 'too-large' };
  if (!(await reader.has({ path, state }))) return { kind: 'unavailable', reason: 'no-copy' };
  const bytes = await buffer(reader.read({ path, state }));
  const encoding = detectEncoding(bytes);
  if (!encoding) return { kind: 'unavailable', reason: 'not-text' };
  const mark = encoding.bomBytes > 0 ? ' with a byte order mark' : '';
  return { text: decodeText(bytes, encoding), encoding: encoding.name + mark };
}

function octal(mode: number): string {
  return mode.toString(8).padStart(3, '0');
}
