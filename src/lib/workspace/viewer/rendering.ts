import { extensionOf } from '#protocol/extensions';

export type Rendering = 'markdown' | 'table' | 'drawing';

const RENDERINGS: Record<string, Rendering> = {
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.csv': 'table',
  '.tsv': 'table',
  '.svg': 'drawing',
};

/** How a text file is shown besides as source. HTML is only ever source (S4). */
export function renderingOf(name: string): Rendering | undefined {
  return RENDERINGS[extensionOf(name)];
}

/** Unlike a blob's address, this one has no origin, should someone open it in a tab (S4). */
export function drawingUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.toWellFormed())}`;
}
