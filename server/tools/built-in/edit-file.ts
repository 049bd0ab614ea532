import { diffWordsWithSpace } from 'diff';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { readAt, withFile } from '../../storage/durable';
import {
  decodeText,
  detectEncoding,
  EncodingArgument,
  reencode,
} from '../../workspace/text/text-encoding';
import type { WorkspaceEntry } from '../../workspace/workspace';
import type { ToolDeps } from '../deps';
import { answer, defineTool, type Tool } from '../tool';
import { locate } from './locate';

/** An edit holds the file in memory several times over. */
const LARGEST_FILE_BYTES = 10e6;
const LINE_END = /\r\n?|\n/g;
const SPACE = /\p{Zs}/gu;
/** A zip or an older Office file. RTF and the like are text, and are edited as such. */
const OFFICE_START = /^(504b0304|d0cf11e0)$/;

const Input = z.object({
  path: z.string(),
  oldText: z.string().min(1),
  newText: z.string(),
  track: z.boolean().optional(),
  comment: z.string().optional(),
  encoding: EncodingArgument,
});
type Input = z.infer<typeof Input>;

interface Edited {
  bytes: Buffer;
  report: string;
}

export function editFileTool(deps: ToolDeps): Tool {
  const { workspace, policy } = deps;
  return defineTool({
    name: 'EditFile',
    description:
      'Replaces oldText, which must occur exactly once, with newText in a text file, DOCX or PPTX, keeping all else. track makes it a tracked change.',
    schema: Input,
    readOnly: false,
    async run(input, call) {
      const { entry, note } = await locate(deps, input.path, 'file');
      const { path, version } = entry;
      const start = await withFile(workspace.open(path), (file) => readAt(file, 0, 4));
      const { bytes, report } = OFFICE_START.test(start.toString('hex'))
        ? await editOfficeFile(deps, entry, input, call.signal)
        : await editTextFile(deps, entry, input);
      const preview = [
        input.oldText.replace(/^/gm, '- '),
        input.newText.replace(/^/gm, '+ '),
        ...(input.comment ? [`Comment: ${input.comment}`] : []),
      ];
      await policy.permitWrite('EditFile', path, preview.join('\n'), call);
      const { runId, onReplace } = call;
      await workspace.write(path, bytes, { kind: 'run', runId }, { version, onReplace });
      return answer(note, report);
    },
  });
}

async function editOfficeFile(
  { workspace, documents }: ToolDeps,
  { path, size }: WorkspaceEntry,
  { oldText, newText, track, comment }: Input,
  signal: AbortSignal,
): Promise<Edited> {
  const file = { path, size, open: () => workspace.open(path) };
  const edit = { kind: 'edit-text', oldText, newText, track, comment } as const;
  const { bytes, notes } = await documents.rework(file, edit, signal);
  return { bytes: bytes!, report: `${path}: ${notes.join(' ')}` };
}

async function editTextFile(
  { workspace }: ToolDeps,
  { path, size }: WorkspaceEntry,
  { oldText, newText, track, comment, encoding: named }: Input,
): Promise<Edited> {
  if (track || comment) {
    const problem = `${path} was not changed: only a DOCX takes track, and a DOCX or PPTX comment`;
    throw new HoldallError('bad-request', `${problem}. Leave them out.`);
  }
  if (size > LARGEST_FILE_BYTES) {
    const limit = formatBytes(LARGEST_FILE_BYTES);
    throw new HoldallError('too-large', `${path} is over ${limit}: edit it with a command`);
  }
  const original = await withFile(workspace.open(path), (file) => readAt(file, 0, size));
  const encoding = detectEncoding(original, named);
  if (!encoding)
    throw new HoldallError(
      'unreadable',
      `${path} does not look like text. If it is, give its encoding`,
    );
  const { text, line } = replaceOnce(decodeText(original, encoding), oldText, newText);
  const bytes = reencode(original, encoding, text);
  if (!bytes) {
    const reason = `its encoding, ${encoding.name}, cannot hold a character of newText`;
    throw new HoldallError('bad-request', `${path} was not changed: ${reason}`);
  }
  return { bytes, report: `Edited ${path} at line ${line}` };
}

/** ReadFile shows every line end as LF, so any kind matches, and new lines get the file's own. */
function replaceOnce(
  text: string,
  oldText: string,
  newText: string,
): { text: string; line: number } {
  const lines = text.replace(LINE_END, '\n');
  const typed = oldText.replace(LINE_END, '\n');
  // A model cannot see that a space is a no-break one, and types a plain one for it.
  const isExact = lines.includes(typed);
  const plain = isExact ? lines : lines.replace(SPACE, ' ');
  const wanted = isExact ? typed : typed.replace(SPACE, ' ');
  const lineAt = (index: number): number => plain.slice(0, index).split('\n').length;
  const first = plain.indexOf(wanted);
  if (first < 0) {
    throw new HoldallError(
      'not-found',
      'oldText was not found. Read the file and copy it exactly.',
    );
  }
  const second = plain.indexOf(wanted, first + 1);
  if (second >= 0) {
    const where = `first at lines ${lineAt(first)} and ${lineAt(second)}`;
    throw new HoldallError(
      'conflict',
      `oldText occurs more than once, ${where}. Include more of the text around it.`,
    );
  }
  const start = indexWithLineEnds(text, first);
  const end = indexWithLineEnds(text, first + wanted.length);
  const [lineEnd = '\n'] = text.slice(start).match(/\r\n?|\n/) ?? text.match(/\r\n?|\n/) ?? [];
  const found = lines.slice(first, first + wanted.length);
  const inserted = isExact ? newText : withSpacesOf(found, typed, newText.replace(LINE_END, '\n'));
  return {
    text: text.slice(0, start) + inserted.replace(LINE_END, lineEnd) + text.slice(end),
    line: lineAt(first),
  };
}

/** What the edit leaves as it was keeps the file's own spaces. `found` is as long as `typed`. */
function withSpacesOf(found: string, typed: string, newText: string): string {
  let at = 0;
  const parts = diffWordsWithSpace(typed, newText, { timeout: 500 })?.map(
    ({ added, removed, value }) => {
      if (added) return value;
      at += value.length;
      return removed ? '' : found.slice(at - value.length, at);
    },
  );
  return parts?.join('') ?? newText;
}

/** Turns an index that counts each CRLF as one character into an index of `text`. */
function indexWithLineEnds(text: string, plainIndex: number): number {
  let index = plainIndex;
  for (let at = text.indexOf('\r\n'); at >= 0 && at < index; at = text.indexOf('\r\n', at + 2)) {
    index++;
  }
  return index;
}
