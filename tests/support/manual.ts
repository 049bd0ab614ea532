import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from './server';

/** The code blocks of one language on a page of the manual, so that tests run what it says. */
export function codeBlocks(page: string, language: string) {
  const text = readFileSync(join(REPOSITORY, 'docs', page), 'utf8');
  const blocks = text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'));
  return [...blocks].map(([, code]) => code!);
}
