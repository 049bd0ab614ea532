// WriteFile writes text. Under a binary format's name, or over such a file, that opens nowhere.
import { supportedExtensions } from 'file-type';
import { HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { LIMITS } from '#protocol/limits';
import { formatByName, formatOf, HEAD_BYTES } from '../../documents/formats';
import type { View } from '../../projects/view';
import { readAt, withFile } from '../../storage/durable';
import type { WorkspacePath } from '../../workspace/path';
import { rewriteText, type Rewritten } from '../../workspace/text/rewrite';
import { detectFileEncoding } from '../../workspace/text/text-encoding';

/** The readers or file-type know these, but they are text, or often are. */
const TEXT =
  /^\.(rtf|eml|mht(ml)?|fod[tsp]|xml|ics|vcf|vtt|e?ps|stl|pgp|reg|dat|dot|pot|msg|mts|it|fbx|alias)$/;
/** And they do not know these. */
const BINARY = /^\.(pages|numbers|vsd|pub|mdb|accdb|db|sqlite3|pkl|pickle|np[yz]|feather|h5|tgz)$/;
const INSTEAD: [RegExp, change: string, make: string][] = [
  [/^\.xl[st][xm]$/, 'EditCells', 'RunPython (openpyxl), or write a .csv'],
  [/^\.do[ct][xm]$/, 'EditFile', 'RunPython (python-docx)'],
  [/^\.p(pt|ps|ot)[xm]$/, 'EditFile', 'RunPython (python-pptx)'],
  [/^\.pdf$/, 'RunPython', 'RunPython (reportlab)'],
];

/** The bytes to write for `text`. Throws if `path` is no place for text. */
export async function bytesFor(
  workspace: View,
  path: WorkspacePath,
  text: string,
): Promise<Rewritten> {
  const bytes = Buffer.from(text);
  const entry = await workspace.stat(path);
  if (entry?.kind !== 'file' || entry.size === 0) {
    if (!isBinaryByName(path)) return { bytes, isConverted: false };
    // A name that is not allowed must not get advice on another way to make it.
    await workspace.assertNewName(path, 'file');
    throw refusal(path, 'make');
  }
  return withFile(workspace.open(path), async (file) => {
    const start = await readAt(file, 0, LIMITS.textBytes);
    const encoding = await detectFileEncoding(file);
    // RTF and e-mail are text, but the model has read them as Markdown.
    const format = await formatOf(start.subarray(0, HEAD_BYTES), path);
    const losesFormat = format && format !== (await formatOf(bytes.subarray(0, HEAD_BYTES), path));
    if (!encoding || losesFormat) throw refusal(path, 'change');
    return rewriteText(start, encoding, text);
  });
}

function isBinaryByName(path: string): boolean {
  const extension = extensionOf(path);
  const isKnown = !!formatByName(path) || supportedExtensions.has(extension.slice(1));
  return BINARY.test(extension) || (isKnown && !TEXT.test(extension));
}

function refusal(path: string, aim: 'make' | 'change'): HoldallError {
  const [, change = 'RunPython', make = 'RunPython'] =
    INSTEAD.find(([names]) => names.test(extensionOf(path))) ?? [];
  const why = `Nothing was written: WriteFile writes plain text, which is not the format of ${path}`;
  const toChange = aim === 'change' ? ` To change it, use ${change}.` : '';
  return new HoldallError('bad-request', `${why}.${toChange} To make such a file, use ${make}.`);
}
