// OCR takes seconds a page, so a reader leaves a slot for it, which is filled when someone asks.
import { LANGUAGE_NOTES } from '#protocol/ocr-notes';

/** No reader of PDFs or images lets this control character through as text. */
const SLOT = '\x1a';
const SLOTS = new RegExp(`^${SLOT}\\d+$`, 'gm');

export function ocrSlot(page: number): string {
  return SLOT + page;
}

/** The page whose OCR belongs on this line, if any does. */
export function slotIn(line: string): number | undefined {
  return line.startsWith(SLOT) ? Number(line.slice(1)) : undefined;
}

const OCR_START = '[Text read by OCR, which can make mistakes]';
const OCR_END = '[End of OCR]';
/** It follows a word that OCR is not sure of. */
export const DOUBT = '[?]';
export const DOUBT_NOTE = `[What is marked ${DOUBT} may be misread: check it in the picture]`;

const FAILURES = /^\[(OCR failed here\. .*)\]$/gm;

export function failureNote(cause: string): string {
  return `[OCR failed here. ${cause}]`;
}

/** Why OCR left text out, if it did. Doubtful accents leave nothing out, as search ignores them. */
export function ocrGapIn(markdown: string): { problem: string; mayPass: boolean } | undefined {
  const [failure] = markdown.matchAll(FAILURES);
  if (failure) return { problem: failure[1]!, mayPass: true };
  const note = markdown.match(LANGUAGE_NOTES)?.find((note) => note.includes('was not read'));
  return note ? { problem: note.slice(1, -1), mayPass: false } : undefined;
}

export function markedAsOcr(text: string): string {
  return `${OCR_START}\n${text}\n${OCR_END}`;
}

export function hasOcrSlots(draft: string): boolean {
  return draft.includes(SLOT);
}

/** For search, where slots and marks would match every scan. Line numbers stay as they are. */
export function withoutOcrNotes(markdown: string): string {
  const notes = [OCR_START, OCR_END, DOUBT_NOTE, DOUBT];
  return notes.reduce(
    (text, note) => text.replaceAll(note, ''),
    markdown.replace(SLOTS, '').replace(FAILURES, '').replace(LANGUAGE_NOTES, ''),
  );
}
