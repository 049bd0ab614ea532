// What the viewer and the server must agree on, to lay an Office file out alike.
import { extensionOf } from './extensions';

export type OfficeKind = 'word' | 'deck' | 'workbook';

export const OFFICE_PARTS = { word: 'page', deck: 'slide', workbook: 'sheet' } as const;

/** Of the formats that can be drawn. The older binary ones and OpenDocument are read as text only. */
export function officeKindOf(name: string): OfficeKind | undefined {
  const extension = extensionOf(name);
  if (/^\.do[ct][xm]$/.test(extension)) return 'word';
  if (/^\.p(pt|ps|ot)[xm]$/.test(extension)) return 'deck';
  return /^\.xl[st][xm]$/.test(extension) ? 'workbook' : undefined;
}

export function pdfNameOf(name: string): string {
  return `${name.slice(0, name.length - extensionOf(name).length)}.pdf`;
}

/** Free fonts, and those that each stands in for. The first has the very same widths. */
const STAND_INS = {
  Carlito: ['Calibri', 'Calibri Light', 'Candara', 'Corbel'],
  Caladea: ['Cambria', 'Georgia'],
  Arimo: ['Arial', 'Helvetica', 'Liberation Sans', 'Aptos', 'Aptos Display', 'Segoe UI', 'Tahoma'],
  Tinos: ['Times New Roman', 'Times', 'Liberation Serif'],
  Cousine: ['Courier New', 'Courier', 'Liberation Mono', 'Consolas'],
};

export const FONT_SUBSTITUTIONS = Object.entries(STAND_INS).flatMap(([use, names]) =>
  names.map((name) => ({ for: name, use })),
);

/** `file` is a module's name, in the package that ships the font. */
export const FONT_FACES = Object.keys(STAND_INS).flatMap((family) =>
  ['400Regular', '400Regular_Italic', '700Bold', '700Bold_Italic'].map((cut) => ({
    family,
    weight: cut.slice(0, 3),
    style: cut.endsWith('Italic') ? 'italic' : 'normal',
    file: `@expo-google-fonts/${family.toLowerCase()}/${cut}/${family}_${cut}.ttf`,
  })),
);

const DOCUMENT =
  /^\.(do[ct][xm]?|xl[st][xm]?|xlsb|p(pt|ps|ot)[xm]?|f?o[dt][tsp]|rtf|epub|eml|mht(ml)?|msg|zip)$/;

/** Whether the viewer gets it as Markdown from the server. */
export function isDocument(path: string): boolean {
  return DOCUMENT.test(extensionOf(path));
}
