import { fileTypeFromBuffer } from 'file-type';
import { extensionOf } from '#protocol/extensions';
import { KiB } from '#protocol/limits';

/** Which reader takes a file. `office` also covers e-books, e-mail and zip archives. */
export type Format = 'pdf' | 'image' | 'office' | 'audio' | 'page';

export const HEAD_BYTES = 8 * KiB;

/** No name means `page`: an HTML file is read as text, so that it can be edited. */
const EXTENSIONS: Record<Exclude<Format, 'page'>, RegExp> = {
  pdf: /^\.pdf$/,
  image: /^\.(jpe?g|a?png|gif|webp|tiff?|bmp|hei[cf]|avif)$/,
  office:
    /^\.(do[ct][xm]?|xl[st][xm]?|xlsb|p(pt|ps|ot)[xm]?|f?o[dt][tsp]|rtf|epub|eml|mbox|mht(ml)?|msg|tnef|cfb|zip)$/,
  audio: /^\.(m4[abv]|mp[34]|mov|mkv|3gp|aac|og[ga]|opus|wav|webm|flac|aiff?|amr)$/,
};

/** A mailbox often has no extension, and Outlook's winmail.dat has one that says nothing. */
export const MAILBOX = /^From (?:\S+ +\w{3},? .*\d:\d\d.*)?\r?\n(?=[\w-]+:)/;
export const WINMAIL = 'x\x9f>"';

/** A guess that opens no file. */
export function formatByName(name: string): Format | undefined {
  const extension = extensionOf(name);
  return (Object.keys(EXTENSIONS) as (keyof typeof EXTENSIONS)[]).find((each) =>
    EXTENSIONS[each].test(extension),
  );
}

/** Goes by a file's first bytes, as names often lie. Nothing for plain text or an unknown format. */
export async function formatOf(head: Buffer, name: string): Promise<Format | undefined> {
  const type = await fileTypeFromBuffer(head);
  const format = type && formatByName(`file.${type.ext}`);
  // A table that starts with "BMI" or "GIFT" has a picture's signature, but no NUL.
  if (format && (head.includes(0) || format === 'pdf' || format === 'office')) return format;
  const start = head.toString('latin1', 0, 200);
  if (MAILBOX.test(start) || start.startsWith(WINMAIL)) return 'office';
  const named = formatByName(name);
  if (named === 'pdf') return head.includes('%PDF-') ? named : undefined;
  // E-mail has no signature, and many an export named .xls or .doc is HTML.
  const isMarkup = /^(\xef\xbb\xbf)?\s*(<|[\w-]+: |From )/.test(start);
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(start);
  const isBinary = !isUtf16 && (head.includes(0) || head.includes('PNG\r\n\x1a'));
  return isBinary || (named === 'office' && isMarkup) ? named : undefined;
}
