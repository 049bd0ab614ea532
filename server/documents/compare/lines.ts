import { structuredPatch } from 'diff';
import type { DiffHunk, FileDiff } from '#protocol/history';
import { decodeText, detectEncoding } from '../../workspace/text/text-encoding';

interface Text {
  text: string;
  encoding: string;
}

const SECONDS = 10;
/** An export of JSON or XML may be one line. */
const LONGEST_LINE = 1e6;

export function compareLines(before: Buffer, after: Buffer, mostChars: number): FileDiff {
  const [old, now] = [textOf(before), textOf(after)];
  if (!old || !now) return { kind: 'unavailable', reason: 'not-text' };
  const notes = before.length > 0 && after.length > 0 ? notesOnText(old, now) : [];
  const isSplit = [old, now].some(({ text }) => hasLongLine(text));
  if (isSplit) notes.push('Its lines are too long to show, so they are split, and numbered so.');
  const patch = structuredPatch('', '', asLines(old, isSplit), asLines(now, isSplit), '', '', {
    context: 3,
    timeout: SECONDS * 1000,
  });
  if (!patch) {
    notes.push(`So many lines have moved that ${SECONDS} seconds did not suffice to match them.`);
    return { kind: 'unavailable', reason: 'too-large', notes };
  }
  const hunks: DiffHunk[] = [];
  // Each sign has its own, or lines that went could crowd out all that came.
  const room: Record<string, number> = { '-': mostChars / 2, '+': mostChars / 2, ' ': mostChars };
  for (const { oldStart, newStart, lines } of patch.hunks) {
    const shown = lines.filter((line) => (room[line.charAt(0)]! -= line.length) >= 0);
    hunks.push({ oldStart, newStart, lines: shown });
    if (shown.length < lines.length) return { kind: 'text', hunks, notes, truncated: true };
  }
  return { kind: 'text', hunks, notes };
}

function textOf(bytes: Buffer): Text | undefined {
  const encoding = detectEncoding(bytes);
  const mark = encoding?.bomBytes ? ' with a byte order mark' : '';
  return encoding && { text: decodeText(bytes, encoding), encoding: encoding.name + mark };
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

function hasLongLine(text: string): boolean {
  for (let at = 0; at + LONGEST_LINE <= text.length; at += LONGEST_LINE / 2) {
    if (!/[\r\n]/.test(text.slice(at, at + LONGEST_LINE / 2))) return true;
  }
  return false;
}

/** Line ends get a note, where they would otherwise make every line differ. */
function asLines({ text }: Text, isSplit: boolean): string {
  const lines = text.replace(isSplit ? /\r\n?|(?<=[}\]],|<\/[\w:]+>|\. )/g : /\r\n?/g, '\n');
  return !lines || lines.endsWith('\n') ? lines : `${lines}\n`;
}
