import { isDocument } from '../office-files';
import { withoutMarks } from '../plain-text';
import { parseRow } from '../sheet-rows';
import { countLineEnds, type Passage } from './passages';
import { termFinder, type Query, type Span } from './query';
import type { ConversationHit, FileHit, Snippet } from './results';

const SNIPPET_CHARS = 180;
/** Little enough that the match is in the first line on a phone. */
const LEAD_CHARS = 32;

/** A file or a conversation, as search knows it. */
export interface Source {
  /** A file's path, or a conversation's id. */
  key: string;
  /** A file's name, or a conversation's title. */
  name: string;
  changedAt: number;
}

export interface Match extends Source {
  /** Absent where only the name matches. */
  passage?: Passage;
}

export function fileHitOf({ key: path, passage }: Match, query: Query): FileHit {
  if (!passage) return { path, snippet: '', marks: [] };
  const { text, line = 1, page, sheet } = passage;
  const isMarkdown = isDocument(path) || /\.(md|markdown|pdf)$/i.test(path);
  const snippet = snippetOf(isMarkdown ? withoutMarks(text) : text, query);
  const before = text.slice(0, marksIn(text, query).best);
  const row = (sheet && parseRow(text.slice(before.lastIndexOf('\n') + 1)).number) || undefined;
  return { path, ...snippet, line: line + countLineEnds(before), page, sheet, row };
}

export function conversationHitOf(match: Match, query: Query): ConversationHit {
  const { key: id, name: title, changedAt: updatedAt, passage } = match;
  const snippet = snippetOf(withoutMarks(passage?.text ?? ''), query);
  return { id, title, updatedAt, ...snippet, messageId: passage?.messageId, runId: passage?.runId };
}

/** The parts of a text that match, in order and apart from one another, and where the best starts. */
export function marksIn(text: string, query: Query): { marks: Snippet['marks']; best: number } {
  const spansOf = termFinder(text);
  const byTerm = query.terms.map(spansOf).filter((spans) => spans.length > 0);
  const [rarest] = byTerm.toSorted((a, b) => a.length - b.length);
  const [best = 0] = spansOf(query.phrase)[0] ?? rarest?.[0] ?? [];

  const marks: Snippet['marks'] = [];
  for (const [start, end] of byTerm.flat().sort(([a], [b]) => a - b)) {
    const previous = marks.at(-1);
    if (previous && start <= previous[1]) previous[1] = Math.max(previous[1], end);
    else marks.push([start, end]);
  }
  return { marks, best };
}

function snippetOf(text: string, query: Query): Snippet {
  const { best: at } = marksIn(text, query);
  const [start, end] = [Math.max(0, at - LEAD_CHARS), at - LEAD_CHARS + SNIPPET_CHARS];
  const lead = text.slice(start, at);
  const rest = text.slice(at, end);
  const [isCutBefore, isCutAfter] = [start > 0, end < text.length];
  const body = (
    (isCutBefore ? lead.replace(/^\S*\s+/, '') : lead) +
    (isCutAfter ? rest.replace(/\s+\S{0,20}$/, '') : rest)
  )
    .replace(/\p{Cs}/gu, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  // The dots come last, as they would take plain text off the quick way to its words.
  const [before, after] = [isCutBefore ? '…' : '', isCutAfter ? '…' : ''];
  const marks = marksIn(body, query).marks.map(([from, to]): Span => [
    from + before.length,
    to + before.length,
  ]);
  return { snippet: before + body + after, marks };
}
