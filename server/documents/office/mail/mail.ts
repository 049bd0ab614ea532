import { escapeMarks } from '#protocol/document-marks';
import { messageOf } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { htmlBlocks } from '../html';
import { escapeText, headingOf, joinBlocks, oneLine, type Block } from '../markdown';
import type { Pictures } from '../pictures';

/** An e-mail, from either format. */
export interface Mail {
  subject?: string;
  headers: Record<string, string | undefined>;
  html?: string;
  /** Used where there is no HTML, which alone keeps tables and links. */
  text?: string | Block[];
  attachments: Attachment[];
  isCutOff?: boolean;
}

export interface Attachment {
  name: string;
  mediaType: string;
  bytes: Buffer;
  /** The addresses by which the HTML may show it. */
  addresses: string[];
  /** Where the attachment is itself an e-mail. */
  mail?: Mail;
}

/** Reads an attached file as it would be read alone. */
export type AttachmentReader = (bytes: Buffer, name: string) => Promise<Block[]>;

export async function mailBlocks(
  mail: Mail,
  pictures: Pictures,
  read: AttachmentReader,
): Promise<Block[]> {
  const headers = Object.entries(mail.headers)
    .filter(([, value]) => value)
    .map(([name, value]) => `**${name}:** ${escapeText(oneLine(value!))}`);
  const shown = new Set<Attachment>();
  const markPicture = (address: string, description?: string): string | undefined => {
    const picture = mail.attachments.find(({ addresses }) => addresses.includes(address));
    if (!picture) return undefined;
    shown.add(picture);
    return pictures.mark(() => picture.bytes, picture.mediaType, description || picture.name);
  };
  const fromHtml = htmlBlocks(mail.html ?? '', pictures, markPicture);
  const plain = typeof mail.text === 'string' ? [plainBody(mail.text)] : (mail.text ?? []);
  const blocks = [
    headingOf(1, escapeText(mail.subject ?? '')),
    headers.join('  \n'),
    ...(fromHtml.length > 0 ? fromHtml : plain),
  ];
  for (const attachment of mail.attachments.filter((one) => !shown.has(one))) {
    const { name, mediaType, bytes } = attachment;
    const size = bytes.length > 0 ? `, ${formatBytes(bytes.length)}` : '';
    const label = `Attachment: ${escapeText(oneLine(name))}${size}`;
    if (mediaType.startsWith('image/')) {
      blocks.push(`[${label}] ${pictures.mark(() => bytes, mediaType)}`);
      continue;
    }
    const content = await (
      attachment.mail ? mailBlocks(attachment.mail, pictures, read) : read(bytes, name)
    ).catch((error: unknown) => [`[${messageOf(error)}]`]);
    if (content.length === 0) blocks.push(`[${label}, left out: save it as a file to read it]`);
    else blocks.push(`[${label}]`, escapeMarks(joinBlocks(content)), '[End of the attachment]');
  }
  if (mail.isCutOff) blocks.push('[This e-mail is cut off: its end is missing]');
  return blocks;
}

/** Keeps the writer's lines, and the `>` of quoted ones, which means the same in Markdown. */
export function plainBody(text: string): string {
  const lines = text
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => escapeText(line.trimEnd()).replace(/^(?=#{1,6} |[-=]+$)/, '\\'));
  return escapeMarks(
    lines
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .replace(/(?<=.)\n(?=.)/g, '  \n'),
  );
}
