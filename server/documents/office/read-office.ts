// Tells Office documents, e-books, e-mails and zips apart by content, and loads the one reader needed.
import { HoldallError, messageOf } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { MAILBOX, WINMAIL } from '../formats';
import { slotIn } from '../scanned-pages';
import { Archive } from './archive';
import type { AttachmentReader } from './mail/mail';
import { joinBlocks, type Block } from './markdown';
import { Pictures, type Picture } from './pictures';
import { plainTextOf } from './plain-text';
import { damaged, passwordProtected, unsupported } from './refusals';
import { templateBlocks } from './template';

export interface OfficeDocument {
  markdown: string;
  /** `[Picture 3]` in the Markdown is `pictures[2]`. */
  pictures: Picture[];
}

const COMPOUND_FILE = '\xd0\xcf\x11\xe0';
/** Excel before version 5, as some accounting programs still write it. */
const BARE_WORKBOOK = /^\t[^\s\w][^\s\w]\0/;
const MAIL_EXTENSION = /^\.(emlx?|mht|mhtml)$/;
/** Some header that only e-mail has, among those at the top. */
const MAIL_START =
  /^(([\w-]+:|[ \t]).*\r?\n)*(mime-version|received|return-path|delivered-to|message-id|from): /i;
const HTML_START = /^\s*<(!doctype html|!--|\?xml|html|head|meta|style|body|table|div|p|h\d)\b/i;
const DEEPEST_ATTACHMENT = 5;
const LARGEST_ATTACHED_TEXT = 100_000;

/** Throws a `HoldallError` that names the cause if the file cannot be read. */
export async function readOffice(bytes: Buffer, name: string): Promise<OfficeDocument> {
  const pictures = new Pictures();
  try {
    const blocks = await blocksOf(bytes, name, pictures, 0);
    if (!blocks)
      throw damaged(`it does not start as a ${extensionOf(name) || 'document'} file does`);
    const markdown = joinBlocks(blocks) || '[This document has no text]';
    return { markdown: `${markdown}\n`, pictures: pictures.list };
  } catch (error) {
    throw error instanceof HoldallError ? error : damaged(messageOf(error), error);
  }
}

/** Gives nothing for a file of no known kind. `depth` counts the e-mails that it is attached to. */
async function blocksOf(
  bytes: Buffer,
  name: string,
  pictures: Pictures,
  depth: number,
): Promise<Block[] | undefined> {
  const start = bytes.toString('latin1', 0, 1000).replace(/^\xef\xbb\xbf/, '');
  const readAttached = async (content: Buffer, attachedName: string): Promise<Block[]> =>
    depth < DEEPEST_ATTACHMENT
      ? ((await blocksOf(content, attachedName, pictures, depth + 1)) ?? [])
      : [];

  if (/^PK[^\w\s]{2}/.test(start)) return zipBlocks(bytes, name, pictures);
  if (start.startsWith(COMPOUND_FILE)) return compoundBlocks(bytes, pictures, readAttached);
  if (start.startsWith('%PDF-')) return attachedPdf(bytes);
  if (/^\s*\{\\rt/.test(start)) return (await import('./word/rtf')).readRtf(bytes, pictures);
  const root = /^\s*</.test(start) ? start : '';
  if (root.includes('<office:document ')) {
    return (await import('./open-document/read')).readFlatOpenDocument(bytes, pictures);
  }
  if (BARE_WORKBOOK.test(start) || /<(ss:)?Workbook\s/.test(root)) {
    return (await import('./sheets/xls')).readXls(bytes);
  }
  const { mailBlocks, plainBody } = await import('./mail/mail');
  if (start.startsWith(WINMAIL)) {
    const { parseWinmail } = await import('./mail/winmail');
    return mailBlocks(parseWinmail(bytes, pictures), pictures, readAttached);
  }
  if (MAILBOX.test(start)) {
    const { mailsIn, parseEml } = await import('./mail/eml');
    const blocks: Block[] = [];
    for (const raw of mailsIn(bytes)) {
      const read = parseEml(raw).then((mail) => mailBlocks(mail, pictures, readAttached));
      blocks.push(...(await read.catch((error: unknown) => [`[${messageOf(error)}]`])));
    }
    return blocks;
  }
  if (MAIL_EXTENSION.test(extensionOf(name)) || MAIL_START.test(start)) {
    const { parseEml } = await import('./mail/eml');
    return mailBlocks(await parseEml(bytes), pictures, readAttached);
  }
  const text = depth > 0 && bytes.length > LARGEST_ATTACHED_TEXT ? undefined : plainTextOf(bytes);
  if (text === undefined) return undefined;
  if (HTML_START.test(text)) return (await import('./html')).htmlBlocks(text, pictures);
  return [plainBody(text)];
}

/** An attachment's pages cannot be asked for, so its scans stay unread. */
async function attachedPdf(bytes: Buffer): Promise<Block[]> {
  const { reader } = await import('../pdf/read-pdf');
  const lines = (await reader.markdown(bytes, '.pdf')).trimEnd().split('\n');
  const unread = '[Scanned text, left out: save the attachment as a file to read it]';
  return [lines.map((line) => (slotIn(line) ? unread : line)).join('\n')];
}

async function zipBlocks(bytes: Buffer, name: string, pictures: Pictures): Promise<Block[]> {
  const archive = await Archive.open(bytes);
  const main = archive.mainPart();
  if (archive.has('encrypted-package')) throw passwordProtected();
  if (main.endsWith('.bin')) {
    archive.checkSize();
    return (await import('./sheets/xls')).readXls(bytes, {
      parts: archive.entries.map(({ fileName }) => fileName),
    });
  }
  const design = templateBlocks(archive, main);
  // A workbook's Markdown must start with its first sheet's mark.
  if (/^xl\/|workbook/.test(main))
    return (await (await import('./sheets/xlsx')).readXlsx(archive, main, pictures)).concat(design);
  if (/^ppt\/|presentation/.test(main))
    return design.concat((await import('./slides/pptx')).readPptx(archive, main, pictures));
  if (/^word\/|^document/.test(main))
    return design.concat((await import('./word/docx')).readDocx(archive, main, pictures));
  if (archive.has('META-INF/container.xml'))
    return (await import('./epub')).readEpub(archive, pictures);
  if (
    archive.has('content.xml') &&
    (archive.has('mimetype') || /^\.o[dt].$/.test(extensionOf(name)))
  ) {
    return (await import('./open-document/read')).readOpenDocument(archive, pictures);
  }
  return (await import('./zip-listing')).listZip(archive);
}

async function compoundBlocks(
  bytes: Buffer,
  pictures: Pictures,
  readAttached: AttachmentReader,
): Promise<Block[]> {
  const file = new (await import('./compound-file')).CompoundFile(bytes);
  if (file.has('WordDocument')) return (await import('./word/doc')).readDoc(file, pictures);
  if (file.has('PowerPoint Document'))
    return (await import('./slides/ppt')).readPpt(file, pictures);
  if (file.has('Workbook') || file.has('Book'))
    return (await import('./sheets/xls')).readXls(bytes, { stream: file.read('Workbook') });
  if (file.has('__properties_version1.0')) {
    const [{ mailBlocks }, { parseMsg }] = await Promise.all([
      import('./mail/mail'),
      import('./mail/msg'),
    ]);
    return mailBlocks(parseMsg(bytes, pictures), pictures, readAttached);
  }
  throw unsupported('in an old Microsoft format other than Word, Excel, PowerPoint or Outlook');
}
