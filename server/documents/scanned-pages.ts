// OCR takes seconds a page, so a reader leaves a slot for it, which is filled when someone asks.

/** No reader of PDFs or images lets this control character through as text. */
const SLOT = '\x1a';

export function ocrSlot(page: number): string {
  return SLOT + page;
}

/** The page whose OCR belongs on this line, if any does. */
export function slotIn(line: string): number | undefined {
  return line.startsWith(SLOT) ? Number(line.slice(1)) : undefined;
}
