import { createRequire } from 'node:module';
import type * as MsgReader from '@kenjiuno/msgreader';
import { decompressRTF } from '@kenjiuno/decompressrtf';
import mime from 'mime';
import { decodeCodePage, encodingOf } from '../code-pages';
import type { Pictures } from '../pictures';
import { damaged } from '../refusals';
import { readRtf } from '../word/rtf';
import { htmlWithin } from '../word/rtf-tokens';
import type { Attachment, Mail } from './mail';

type Fields = MsgReader.FieldsData;

const { default: Reader } = createRequire(import.meta.url)(
  '@kenjiuno/msgreader',
) as typeof MsgReader;

export function parseMsg(bytes: Buffer, pictures: Pictures): Mail {
  const open = (codePage?: number) => {
    const reader = new Reader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    reader.parserConfig = { ansiEncoding: encodingOf(codePage) };
    return reader;
  };
  // Older messages are not in Unicode, and name their code page among the fields that it applies to.
  const { error, messageCodepage, internetCodepage } = open().getFileData();
  if (error) throw damaged(error);
  const reader = open(messageCodepage ?? WINDOWS_PAGES[internetCodepage ?? 0] ?? internetCodepage);

  const attachmentOf = (fields: Fields): Attachment => {
    const name = fields.fileName ?? fields.fileNameShort ?? fields.name ?? 'unnamed';
    const inner = fields.innerMsgContentFields;
    return {
      name,
      mediaType: fields.attachMimeTag ?? mime.getType(name) ?? '',
      bytes: Buffer.from(
        inner || fields.dataId === undefined ? [] : reader.getAttachment(fields).content,
      ),
      addresses: [`cid:${fields.pidContentId}`],
      mail: inner && mailOf(inner),
    };
  };
  const mailOf = (fields: Fields): Mail => ({
    subject: fields.subject,
    headers: headersOf(fields),
    ...bodyOf(fields, pictures),
    attachments: (fields.attachments ?? []).map(attachmentOf),
  });
  return mailOf(reader.getFileData());
}

/** Outlook keeps a message in Windows' own code page, whichever it travelled in. */
const WINDOWS_PAGES: Record<number, number> = {
  20866: 1251,
  28592: 1250,
  28595: 1251,
  50220: 932,
  65001: 1252,
};

function headersOf(fields: Fields): Mail['headers'] {
  const recipients = (type: string): string =>
    (fields.recipients ?? [])
      .filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => personOf(name, smtpAddress ?? email))
      .join(', ');
  return {
    From: personOf(fields.senderName, fields.senderSmtpAddress ?? fields.senderEmail),
    To: recipients('to'),
    Cc: recipients('cc'),
    Bcc: recipients('bcc'),
    Date: timeOf(fields.clientSubmitTime ?? fields.messageDeliveryTime),
    Starts: timeOf(fields.apptStartWhole),
    Ends: timeOf(fields.apptEndWhole),
    Place: fields.apptLocation,
    Company: fields.companyName,
    'E-mail': fields.email1EmailAddress,
    'Work phone': fields.businessTelephoneNumber,
    'Home phone': fields.homeTelephoneNumber,
    'Mobile phone': fields.mobileTelephoneNumber,
    Address: fields.postalAddress,
  };
}

/** Within a company, Exchange gives a directory path in place of an address. */
function personOf(name = '', address = ''): string {
  if (!address.includes('@') || name === address) return name || address;
  return name ? `${name} <${address}>` : address;
}

function timeOf(text: string | undefined): string | undefined {
  return text && `${new Date(text).toJSON()?.slice(0, 19).replace('T', ' ')} UTC`;
}

/** Outlook mostly keeps the HTML wrapped in compressed RTF. */
export function bodyOf(fields: Partial<Fields>, pictures: Pictures): Pick<Mail, 'html' | 'text'> {
  const { bodyHtml, html, compressedRtf, body, internetCodepage } = fields;
  if (html) return { html: decodeCodePage(html, internetCodepage), text: body };
  if (bodyHtml || !compressedRtf) return { html: bodyHtml, text: body };
  const rtf = Buffer.from(decompressRTF([...compressedRtf]));
  const start = rtf.toString('latin1', 0, 200);
  if (start.includes('\\fromhtml')) return { html: htmlWithin(rtf), text: body };
  return { text: body && start.includes('\\fromtext') ? body : readRtf(rtf, pictures) };
}
