import { decodeText, detectEncoding } from '../../workspace/text/text-encoding';

/** Gives nothing if the bytes are not text. */
export function plainTextOf(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  return encoding && decodeText(bytes, encoding);
}
