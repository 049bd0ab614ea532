import type { Attachment } from '#protocol/attachments';
import { labelOf, splitQuotes } from '#protocol/quotes';

const TITLE_CHARACTERS = 60;

export const TITLE_INSTRUCTIONS =
  'Write a title of two to six words for this chat, in the language of the user. ' +
  'Do not answer the chat. Reply with the title alone.';

/** Without the labels and quotes that models add. Anything long is an answer, not a title. */
export function titleIn(reply: string): string | undefined {
  const lines = reply
    .replace(/^.*<\/think>/s, '')
    .trim()
    .split(/\n+/);
  const title = lines[0]
    ?.replace(/^[#*\s]*(title\**\s*:)?[*\s]*|[*\s]+$/gi, '')
    .replace(/^["'`“„«「](.*)["'`”“»」]$/, '$1')
    .replace(/[.。]$/, '')
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .trim();
  return lines.length === 1 && title && title.length <= TITLE_CHARACTERS ? title : undefined;
}

/** Until the model or the user gives it a title, a conversation is named after its first message. */
export function titleOf(text: string, attachments: Attachment[]): string {
  const { quotes, typed } = splitQuotes(text);
  const [line = ''] = typed.trim().split('\n', 1);
  const start = (line || (quotes.map(labelOf)[0] ?? attachments[0]?.name ?? ''))
    .slice(0, 1000)
    .replace(/\s+/g, ' ')
    .trim();
  const characters = Array.from(new Intl.Segmenter().segment(start), ({ segment }) => segment);
  if (characters.length <= TITLE_CHARACTERS) return start;
  return `${characters.slice(0, TITLE_CHARACTERS).join('').trimEnd()}…`;
}
