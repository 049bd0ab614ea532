import { chartEx } from '@silurus/ooxml/chart-ex';
import type { fontFiles, LoadOptions } from '@silurus/ooxml/docx';
import { math } from '@silurus/ooxml/math';
import { regionMap } from '@silurus/ooxml/region-map';
import { threeD } from '@silurus/ooxml/three-d';
import { tiff } from '@silurus/ooxml/tiff';
import { FONT_FACES, FONT_SUBSTITUTIONS } from '#protocol/office-files';

/** A file's bytes, or their address. */
export type Source = ArrayBuffer | string;

const FONT_URLS = import.meta.glob<string>('/node_modules/@expo-google-fonts/*/[47]00*/*.ttf', {
  query: '?url&no-inline',
  import: 'default',
  eager: true,
  exhaustive: true,
});

/** `makeFonts` comes from the format's own entry, so that no other format is loaded with it. */
export function loadOptions(makeFonts: typeof fontFiles): Omit<LoadOptions, 'legacyDoc' | 'odt'> {
  const faces = FONT_FACES.map(({ file, ...face }) => ({
    ...face,
    url: new URL(FONT_URLS[`/node_modules/${file}`]!, location.href).href,
  }));
  const fonts = [makeFonts({ faces, substitutions: FONT_SUBSTITUTIONS })];
  // The other mode starts its parser from a blob, which the content policy forbids.
  return { mode: 'worker', fonts, chartEx, math, regionMap, threeD, tiff };
}
