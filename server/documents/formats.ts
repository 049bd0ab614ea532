import { extensionOf } from '#protocol/extensions';

export type DocumentFormat = 'pdf' | 'docx' | 'xlsx';
export type Format = DocumentFormat | 'image';

/** How an extractor process gets its file, and where it puts what it makes of it. */
export const INPUT_FD = 3;
export const OUTPUT_FD = 4;

/** Providers scale down whatever is larger, so more would only cost upload time. */
export const LONGEST_SIDE = 1568;

const IMAGE_SIGNATURE = new RegExp(
  // eslint-disable-next-line no-control-regex -- A TIFF starts with a NUL among its first bytes.
  '^(\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF.{4}WEBP|II\\*\0|MM\0\\*|.{4}ftyp(avi[fs]|hei[cx]|mif1))',
  's',
);

/** Goes by a file's first bytes, as names often lie. The name only tells one zip from another. */
export function formatOf(head: Buffer, name: string): Format | undefined {
  const start = head.toString('latin1');
  if (/^(\xef\xbb\xbf)?\s*%PDF-\d/.test(start)) return 'pdf';
  if (IMAGE_SIGNATURE.test(start)) return 'image';
  if (!start.startsWith('PK\x03\x04')) return undefined;
  const extension = extensionOf(name);
  if (extension === '.docx' || start.includes('word/document.xml')) return 'docx';
  if (/^\.xls[xm]$/.test(extension) || start.includes('xl/workbook.xml')) return 'xlsx';
}
