// A PDF page without text is most often a scan, which only its picture can show.
import type { LineWindow } from './line-window';

const MOST_PICTURES = 4;
const HEADING = /^\[Page (\d+) of \d+ has no text, so it is given as a picture\]$/;

export function scanHeading(page: number, pages: number): string {
  return `[Page ${page} of ${pages} has no text, so it is given as a picture]`;
}

/** The pages to picture, and the window ended before the first for which there is no room. */
export function withScans(window: LineWindow): { window: LineWindow; pages: number[] } {
  const scans = window.lines.flatMap((line, index) => {
    const [, page] = HEADING.exec(line) ?? [];
    return page ? [{ page: Number(page), index }] : [];
  });
  const pages = scans.slice(0, MOST_PICTURES).map(({ page }) => page);
  const end = scans[MOST_PICTURES]?.index;
  if (end === undefined) return { window, pages };
  return { window: { ...window, lines: window.lines.slice(0, end), totalLines: undefined }, pages };
}
