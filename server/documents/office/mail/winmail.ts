// Outlook's winmail.dat ([MS-OXTNEF]), which wraps an e-mail's formatted text and its attachments.
import mime from 'mime';
import { decodeCodePage } from '../code-pages';
import type { Pictures } from '../pictures';
import { plainTextOf } from '../plain-text';
import type { Mail } from './mail';
import { bodyOf } from './msg';

const ATTRIBUTE = { subject: 0x8004, body: 0x800c, data: 0x800f, name: 0x8010, page: 0x9007 };
const NEXT_ATTACHMENT = 0x9002;
const PROPERTY_LISTS = [0x9003, 0x9005];
/** A property's id and type, as they stand before its value. */
const TAG = {
  rtf: 0x10090102,
  html: 0x10130102,
  name: 0x3707001e,
  wideName: 0x3707001f,
  data: 0x37010102,
  object: 0x3701000d,
};
/** An attached e-mail or OLE object starts with the id of its kind. */
const OBJECT_ID_BYTES = 16;

export function parseWinmail(bytes: Buffer, pictures: Pictures): Mail {
  const message = new Map<number, Buffer>();
  const parts = [message];
  let at = 6;
  while (at + 9 <= bytes.length) {
    const [isOfMessage, id] = [bytes[at] === 1, bytes.readUInt16LE(at + 1)];
    const body = bytes.subarray(at + 9, (at += 11 + bytes.readUInt32LE(at + 5)) - 2);
    if (id === NEXT_ATTACHMENT) parts.push(new Map());
    const part = isOfMessage ? message : parts.at(-1)!;
    part.set(id, body);
    for (const tag of PROPERTY_LISTS.includes(id) ? Object.values(TAG) : []) {
      // The tag, a count of one, and the length.
      const found = body.indexOf(Buffer.from(Uint32Array.of(tag, 1).buffer)) + 12;
      if (found < 12 || found > body.length) continue;
      part.set(tag, body.subarray(found, found + body.readUInt32LE(found - 4)));
    }
  }
  const page = message.get(ATTRIBUTE.page)?.readUInt32LE();
  const textOf = (text?: Buffer, codePage = page): string | undefined =>
    text && decodeCodePage(text, codePage).replaceAll('\0', '');
  const attachments = parts.slice(1).map((part) => {
    const short = textOf(part.get(TAG.name) ?? part.get(ATTRIBUTE.name));
    const name = textOf(part.get(TAG.wideName), 1200) || short || 'unnamed';
    const content =
      part.get(TAG.object)?.subarray(OBJECT_ID_BYTES) ??
      part.get(TAG.data) ??
      part.get(ATTRIBUTE.data) ??
      Buffer.alloc(0);
    return { name, mediaType: mime.getType(name) ?? '', bytes: content, addresses: [] };
  });
  const html = message.get(TAG.html);
  const body = {
    body: textOf(message.get(ATTRIBUTE.body)),
    bodyHtml: html && plainTextOf(html),
    compressedRtf: message.get(TAG.rtf),
  };
  const subject = textOf(message.get(ATTRIBUTE.subject));
  const isCutOff = at > bytes.length;
  return { subject, headers: {}, ...bodyOf(body, pictures), attachments, isCutOff };
}
