import { extensionOf } from '#protocol/extensions';
import { isDocument } from '#protocol/office-files';

export type Rendering = 'markdown' | 'table' | 'drawing' | 'page' | 'document';

const RENDERINGS: Record<string, Rendering> = {
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.csv': 'table',
  '.tsv': 'table',
  // Many an export under this name is tab-separated text.
  '.xls': 'table',
  '.svg': 'drawing',
  '.html': 'page',
  '.htm': 'page',
};

/** How a text file is shown besides as source. */
export function renderingOf(name: string): Rendering | undefined {
  return RENDERINGS[extensionOf(name)] ?? (isDocument(name) ? 'document' : undefined);
}

/** Unlike a blob's address, this one has no origin, should someone open it in a tab (S4). */
export function drawingUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.toWellFormed())}`;
}
