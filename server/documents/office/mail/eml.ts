import PostalMime, { type Address } from 'postal-mime';
import { MAILBOX } from '../../formats';
import { withWindowsLetters } from '../code-pages';
import { unsupported } from '../refusals';
import type { Mail } from './mail';

export async function parseEml(bytes: Buffer): Promise<Mail> {
  // Apple Mail puts the length on a line of its own before the e-mail, and its own notes after.
  const [prefix, length] = /^(\d+) *\n/.exec(bytes.toString('latin1', 0, 20)) ?? [];
  const raw = prefix ? bytes.subarray(prefix.length, prefix.length + Number(length)) : bytes;
  const email = await PostalMime.parse(raw, { forceRfc822Attachments: true });
  const header = (name: string): string | undefined =>
    email.headers.find(({ key }) => key === name)?.value;
  if (/multipart\/encrypted|enveloped-data/i.test(header('content-type') ?? '')) {
    throw unsupported('an encrypted e-mail', 'Open it in your mail program, and save it as a PDF');
  }
  const [, boundary] = /boundary="?([^";]+)/i.exec(header('content-type') ?? '') ?? [];
  return {
    isCutOff: boundary !== undefined && !raw.includes(`--${boundary.trim()}--`),
    subject: withWindowsLetters(email.subject ?? ''),
    headers: {
      From: listOf(email.from && [email.from]),
      To: listOf(email.to),
      Cc: listOf(email.cc),
      Bcc: listOf(email.bcc),
      'Reply to': listOf(email.replyTo),
      Date: dateOf(header('date')),
    },
    html: withWindowsLetters(email.html ?? ''),
    text: withWindowsLetters(email.text ?? ''),
    attachments: email.attachments.map(({ filename, mimeType, content, contentId = '' }) => ({
      name: withWindowsLetters(
        filename ?? (mimeType === 'message/rfc822' ? 'message.eml' : `unnamed ${mimeType}`),
      ),
      mediaType: mimeType,
      bytes: Buffer.from(content as ArrayBuffer),
      addresses: [`cid:${contentId.replace(/^<|>$/g, '')}`],
    })),
  };
}

/** Of an mbox, which puts a `>` before each line of text that could be taken for a mail's start. */
export function mailsIn(mailbox: Buffer): Buffer[] {
  const mails = mailbox.toString('latin1').split(new RegExp(MAILBOX, 'm')).slice(1);
  return mails.map((mail) => Buffer.from(mail.replace(/^>(>*From )/gm, '$1'), 'latin1'));
}

function listOf(addresses: Address[] = []): string {
  const texts = addresses.map(({ name, address, group }) => {
    if (group) return `${name}: ${listOf(group)}`;
    return name && address ? `${name} <${address}>` : name || address;
  });
  return withWindowsLetters(texts.join(', '));
}

/** As ISO, but by the sender's own clock, since UTC may put it on another day. */
function dateOf(header: string | undefined): string | undefined {
  const [, local, zone] = /^(.*\d:\d\d) +([+-]\d{4}|[A-Z]{1,4})\b/.exec(header ?? '') ?? [];
  const time = new Date(`${local} UTC`);
  if (!local || Number.isNaN(time.getTime())) return header;
  return `${time.toISOString().slice(0, 19).replace('T', ' ')} ${zone}`;
}
