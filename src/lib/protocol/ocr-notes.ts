// What OCR says where it lacks a language. The model reads it, and the chat offers the language.

const ADVICE = 'see the picture. The owner can add a language under Settings, Files';
export const LANGUAGE_NOTES = new RegExp(
  `\\[((?:\\w+ in (\\w+) script|Faint or foreign text) [a-z ]+): ${ADVICE}\\]`,
  'g',
);

/** Latin letters are read in any language, but with the accents of one that OCR knows. */
export function languageNote(script?: string): string {
  if (script === 'Latin') return `[Accents in Latin script may be misread: ${ADVICE}]`;
  const text = script ? `Text in ${script} script` : 'Faint or foreign text';
  return `[${text} was not read: ${ADVICE}]`;
}

/** What the notes in these texts say, by the script that each names. */
export function notesByScript(texts: string[]): Map<string, string> {
  const notes = texts.flatMap((text) => [...text.matchAll(LANGUAGE_NOTES)]);
  return new Map(notes.flatMap(([, said, script]) => (script ? [[script, said!]] : [])));
}
