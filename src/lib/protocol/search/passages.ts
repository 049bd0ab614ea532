// Text is searched in passages, so that a hit has a place and its snippet costs little to make.
import { eventOf } from '../chat-events';
import type { LogEntry } from '../conversations';
import { parseMark } from '../document-marks';
import type { Place } from '../place';

const PASSAGE_CHARS = 1000;
/** Where to cut, best first: after a line, a sentence, or any word. */
const BREAKS = [/^.*(?<!\p{L}-\r?)\n/su, /^.*(?:[.!?]\s|[。！？])/s, /^.*[^\p{L}\p{N}\p{M}]/su];

/** `line` is that of its first character. */
export interface Passage extends Place {
  text: string;
  messageId?: string;
  /** In a reply: the run that gave it. */
  runId?: string;
}

export function* passagesOfText(text: string, firstLine = 1): Generator<Passage> {
  for (let start = 0, line = firstLine; start < text.length;) {
    const piece = text.slice(start, start + lengthOfPassage(text, start));
    if (piece.trim()) yield { text: piece, line };
    start += piece.length;
    line += countLineEnds(piece);
  }
}

/** No passage reaches past its page, slide or sheet, and the marks themselves are not text. */
export function* passagesOfDocument(markdown: string): Generator<Passage> {
  let place: Place = {};
  let [start, line] = [0, 1];
  function* partUpTo(end: number): Generator<Passage> {
    const part = markdown.slice(start, end);
    for (const passage of passagesOfText(part, line)) yield { ...passage, ...place };
    line += countLineEnds(part);
  }
  for (const { 0: text, index } of markdown.matchAll(/^\[.*\]$/gm)) {
    const mark = parseMark(text);
    if (!mark) continue;
    yield* partUpTo(index);
    start = index + text.length;
    place = mark.kind === 'sheet' ? { sheet: mark.name } : { page: mark.number };
  }
  yield* partUpTo(markdown.length);
}

/** Takes what was said out of a conversation's log, entry by entry. Tools' output is left out. */
export class ChatPassages {
  /** @param answering The message whose run was the last to start. */
  constructor(public answering?: string) {}

  of(entry: LogEntry): Passage[] {
    const event = eventOf(entry);
    if (event.type === 'run-started') this.answering = event.messageId;
    if (event.type === 'reply') return said(event.text, this.answering, event.runId);
    if ('question' in event) return said(event.question.text, this.answering, event.runId);
    if (event.type !== 'message') return [];
    const names = event.attachments.map(({ name }) => name);
    return said([event.text, ...names].join('\n'), event.messageId);
  }
}

function said(text: string, messageId?: string, runId?: string): Passage[] {
  return Array.from(passagesOfText(text), ({ text }) => ({ text, messageId, runId }));
}

export function countLineEnds(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

function lengthOfPassage(text: string, start: number): number {
  if (text.length - start <= PASSAGE_CHARS) return PASSAGE_CHARS;
  const half = PASSAGE_CHARS / 2;
  const secondHalf = text.slice(start + half, start + PASSAGE_CHARS).replace(/(\r|\p{Cs})$/u, '');
  for (const pattern of BREAKS) {
    const [before] = pattern.exec(secondHalf) ?? [];
    if (before) return half + before.length;
  }
  return half + secondHalf.length;
}
