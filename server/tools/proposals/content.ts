// Two contents of one subject: whether they differ, how, and which part of that is the owner's.
import { applyPatch, diffWords, structuredPatch, type StructuredPatchHunk } from 'diff';
import type { DiffHunk } from '#protocol/history';

export interface Content {
  /** Empty if there is none. */
  text: string;
  /** Where the text comes from, if not from the subject itself. Changing it is a change too. */
  link?: string;
}

const DIFF_TIMEOUT_MS = 200;
/** A model reads these, and a screen shows nothing or reorders the line. */
const HIDDEN = /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e01ef}]|\p{DI}{3,}/gu;

export function isSame(a: Content, b: Content): boolean {
  return a.link === b.link && asLines(a.text) === asLines(b.text);
}

/** Line ends make no difference. */
export function asLines(text: string): string {
  return text && text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n');
}

/** Every line that differs, however many there are, with nothing left invisible. */
export function shownChange(from: Content, to: Content): DiffHunk[] {
  const spelled = (hidden: string): string =>
    hidden.replace(/./gsu, (char) => `‹U+${char.codePointAt(0)?.toString(16).toUpperCase()}›`);
  return hunksOf(from.text, to.text, 2).map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines.map((line) => line.replace(HIDDEN, spelled)),
  }));
}

/**
 * What holds after the owner has changed `seen` to `edited`: their own part of it. What was proposed
 * stays a proposal, as they may not have noticed it. Where the two are tangled, nothing new holds.
 */
export function afterOwnersEdit(accepted: Content, seen: Content, edited: Content): Content {
  if (isSame(seen, accepted) || isSame(edited, { text: '' })) return edited;
  if (isSame(edited, accepted) || (edited.link && edited.link !== accepted.link)) return accepted;
  let text = asLines(edited.text);
  for (const hunk of hunksOf(seen.text, accepted.text, 0).toReversed()) {
    const patch = { ...structuredPatch('', '', '', ''), hunks: [hunk] };
    const undone = applyPatch(text, patch);
    if (undone !== false) text = undone;
    else if (isPartlyIn(text, hunk)) return accepted;
  }
  return { ...edited, text };
}

/** Whether any sentence that `undoing` removes is in `text`, however an editor has laid it out. */
function isPartlyIn(text: string, undoing: StructuredPatchHunk): boolean {
  const side = (sign: string): string =>
    undoing.lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join('\n');
  const letters = (words: string): string => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const changes = diffWords(side('+'), side('-'), { timeout: DIFF_TIMEOUT_MS });
  if (!changes) return true;
  const kept = letters(text);
  return changes
    .flatMap(({ added, value }) => (added ? value.split(/[.!?。\n]/).map(letters) : []))
    .some((sentence) => sentence && kept.includes(sentence));
}

function hunksOf(from: string, to: string, context: number): StructuredPatchHunk[] {
  const [old, now] = [asLines(from), asLines(to)];
  const patch = structuredPatch('', '', old, now, '', '', { context, timeout: DIFF_TIMEOUT_MS });
  if (patch) return patch.hunks;
  const marked = (sign: string, text: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  const [gone, come] = [marked('-', old), marked('+', now)];
  const sizes = { oldLines: gone.length, newLines: come.length };
  return [{ oldStart: 1, newStart: 1, ...sizes, lines: [...gone, ...come] }];
}
