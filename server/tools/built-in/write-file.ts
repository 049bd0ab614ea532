import { supportedExtensions } from 'file-type';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { formatBytes } from '#protocol/format';
import { LIMITS } from '#protocol/limits';
import { formatByName, formatOf, HEAD_BYTES } from '../../documents/formats';
import type { View } from '../../projects/view';
import { readAt, withFile } from '../../storage/durable';
import type { WorkspacePath } from '../../workspace/path';
import { rewriteText, type Rewritten } from '../../workspace/text/rewrite';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { answer, defineTool, waitsOnCard, type Tool } from '../tool';
import { pathOf } from './locate';

/** No shell expands these here, so they would become folders of that very name. */
const SHELL_FOLDER = /^(~|\$\{?(HOME|TMPDIR|PWD)\}?)(?=\/)/;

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

export function writeFileTool(deps: ToolDeps): Tool {
  const { workspace, policy, ownSkills } = deps;
  return defineTool({
    name: 'WriteFile',
    description: 'Creates a text file and its folders, or replaces one.',
    schema: z.object({
      // Without an example, small models make up an absolute path.
      path: z.string().describe('Such as report.md'),
      content: z.string(),
    }),
    readOnly: false,
    async run(input, call) {
      const ofSkill = ownSkills.fileAt(input.path);
      if (ofSkill) {
        await ownSkills.propose({ ...ofSkill, text: input.content }, call.conversationId);
        return answer(waitsOnCard());
      }
      const path = pathOf(deps, input.path);
      const [shellFolder] = SHELL_FOLDER.exec(input.path) ?? [];
      if (shellFolder && !(await workspace.find(pathOf(deps, shellFolder)))) {
        const advice = 'Give a path relative to the workspace';
        throw new HoldallError('bad-request', `Only a command knows ${shellFolder}. ${advice}`);
      }
      const { bytes, isConverted } = await bytesFor(workspace, path, input.content);
      await policy.permitWrite('WriteFile', path, input.content, call);
      // An old or look-alike name is not followed: a guess must never decide what is replaced.
      const before = await workspace.find(path);
      const author = { kind: 'run', runId: call.runId } as const;
      const { size } = await workspace.write(path, bytes, author, {
        onReplace: call.onReplace,
      });
      const relation =
        before?.via === 'redirect' ? 'that had this name is now' : 'with a like name is';
      return answer(
        `${before && !before.via ? 'Replaced' : 'Created'} ${path} (${formatBytes(size)})`,
        isConverted && '[Its old encoding cannot hold this text, so it is now UTF-8.]',
        before?.via && `[The file ${relation} ${before.entry.path}, and was left as it is.]`,
      );
    },
  });
}

/** Throws under a binary format's name, or over such a file, where text would open nowhere. */
async function bytesFor(workspace: View, path: WorkspacePath, text: string): Promise<Rewritten> {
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
