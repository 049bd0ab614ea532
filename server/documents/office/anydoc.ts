import { toMarkdownBytes } from '@firecrawl/anydoc';
import { escapeMarks } from '#protocol/document-marks';
import type { Block } from './markdown';

export async function readWithAnydoc(bytes: Buffer): Promise<Block[]> {
  return [escapeMarks(await toMarkdownBytes(bytes)).trim()];
}
