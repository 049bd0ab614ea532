// Tests run what the manual says, from its own text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from './server';

export function manualPage(page: string) {
  return readFileSync(join(REPOSITORY, 'docs', page), 'utf8');
}

export function codeBlocks(page: string, language: string) {
  const blocks = manualPage(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'));
  return [...blocks].map(([, code]) => code!);
}

/** The first line of shell on the page that holds `text`. */
export function manualLine(page: string, text: string) {
  const lines = codeBlocks(page, 'sh').flatMap((block) => block.split('\n'));
  const line = lines.find((candidate) => candidate.includes(text));
  if (!line) throw new Error(`${page} has no command with "${text}"`);
  return line;
}
