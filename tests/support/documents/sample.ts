import { strToU8, zipSync } from 'fflate';
import { CFB } from '@e965/xlsx';

/** A document and its facts, worded so that any reader's Markdown can meet them. */
export interface Sample {
  name: string;
  make: () => Buffer;
  has: (string | RegExp)[];
  lacks?: (string | RegExp)[];
}

export type Files = Record<string, string | Buffer>;

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

/** The facts that a reading gets wrong. */
export function faultsOf({ has, lacks = [] }: Sample, text: string): string[] {
  const holds = (fact: string | RegExp) =>
    typeof fact === 'string' ? text.includes(fact) : fact.test(text);
  return [
    ...has.filter((fact) => !holds(fact)).map((fact) => `lacks ${String(fact)}`),
    ...lacks.filter(holds).map((fact) => `has ${String(fact)}`),
  ];
}

export function zipped(files: Files): Buffer {
  const entries = Object.entries(files).map(([name, content]) => [
    name,
    [
      typeof content === 'string' ? strToU8(content) : content,
      { level: name === 'mimetype' ? 0 : 6 },
    ],
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

export function compound(streams: Record<string, Buffer>): Buffer {
  const file = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams))
    CFB.utils.cfb_add(file, `/${name}`, content);
  return Buffer.from(CFB.write(file, { type: 'buffer' }));
}

export const u16 = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
export const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
export const utf16 = (text: string) => Buffer.from(text, 'utf16le');

/** Facts that several formats share. */
export const FACTS = {
  struck: /~~450~~|<(s|del)>450/,
  raised: /10(⁶|\^\{?6|<sup>6)/,
  staysInColumn: /^\|[^|\d]*\| *700 *\| *655 *\|/m,
  ticks: [/(☒|☑|\[x\]) ?Vegetarian/i, /(☐|\[ \]) ?Vegan/],
  redline: [/(deleted|removed|~~|<del>)[^\n]{0,30}90,000/i, '15,000'],
};
