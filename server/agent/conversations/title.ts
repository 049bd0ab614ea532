import type { Attachment } from '#protocol/attachments';

const TITLE_CHARACTERS = 60;

/** A conversation is named after its first message, which costs no request to the model. */
export function titleOf(text: string, attachments: Attachment[]): string {
  const [line = ''] = text.trim().split('\n', 1);
  const start = (line || (attachments[0]?.name ?? '')).slice(0, 1000).replace(/\s+/g, ' ').trim();
  const characters = Array.from(new Intl.Segmenter().segment(start), ({ segment }) => segment);
  if (characters.length <= TITLE_CHARACTERS) return start;
  return `${characters.slice(0, TITLE_CHARACTERS).join('').trimEnd()}…`;
}
