import { readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { KiB, MiB } from '#protocol/limits';
import { testToolbox } from '../../../tests/support/toolbox';
import { parsePath } from '../path';
import { readText } from './text-files';

const ROW = `${'1,Smith,'.repeat(127)}1,Smith\n`;
const LAST = 'Müller;Köln;12,50 €\n';
const exportOf = (asciiBytes: number, name: string, last = LAST) =>
  iconv.encode(ROW.repeat(asciiBytes / KiB) + last, name);

test.each(['windows-1252', 'utf-8'])(
  '%s is read right, however late its first accent',
  async (name) => {
    const { call, put, at, workspace } = await testToolbox();
    for (const size of [33 * MiB, 512 * KiB, MiB]) {
      put('a.csv', exportOf(size, name));
      // Some models quote every number.
      const { text } = await call('ReadFile', { path: 'a.csv', startLine: `${size / KiB + 1}` });
      expect(text).toContain(LAST);
      expect(text.includes('Encoding: windows-1252')).toBe(name !== 'utf-8');
    }
    expect((await readText(workspace, parsePath('a.csv'))).encoding).toBe(name);
    expect((await call('SearchFiles', { pattern: 'Köln' })).text).toContain('Müller');

    await call('EditFile', { path: 'a.csv', oldText: 'Müller', newText: 'Jäger' });
    const edited = exportOf(MiB, name, LAST.replace('Müller', 'Jäger'));
    expect(readFileSync(at('a.csv')).equals(edited)).toBe(true);
  },
);
