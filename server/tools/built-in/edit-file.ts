import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { readAt } from '../../storage/durable';
import {
  decodeText,
  detectEncoding,
  EncodingArgument,
  reencode,
} from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { locate, withFile } from './locate';
import { answer, defineTool, type Tool } from '../tool';

/** An edit holds the file in memory several times over. */
const LARGEST_FILE_BYTES = 10e6;
const LINE_END = /\r\n?|\n/g;

export function editFileTool(deps: ToolDeps): Tool {
  const { workspace, policy } = deps;
  return defineTool({
    name: 'EditFile',
    description: 'Replaces oldText, which must occur exactly once in a text file, with newText.',
    schema: z.object({
      path: z.string(),
      oldText: z.string().min(1),
      newText: z.string(),
      encoding: EncodingArgument,
    }),
    readOnly: false,
    async run({ path: asked, oldText, newText, encoding: named }, call) {
      const { entry, note } = await locate(deps, asked, 'file');
      const { path, size, version } = entry;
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
      const edited = reencode(original, encoding, text);
      if (!edited) {
        const reason = `its encoding, ${encoding.name}, cannot hold a character of newText`;
        throw new HoldallError('bad-request', `${path} was not changed: ${reason}`);
      }
      const preview = `${oldText.replace(/^/gm, '- ')}\n${newText.replace(/^/gm, '+ ')}`;
      await policy.permitWrite('EditFile', path, preview, call);
      const { runId, onReplace } = call;
      await workspace.write(path, edited, { kind: 'run', runId }, { version, onReplace });
      return answer(note, `Edited ${path} at line ${line}`);
    },
  });
}

/** ReadFile shows every line end as LF, so any kind matches, and new lines get the file's own. */
function replaceOnce(
  text: string,
  oldText: string,
  newText: string,
): { text: string; line: number } {
  const plain = text.replace(LINE_END, '\n');
  const wanted = oldText.replace(LINE_END, '\n');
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
  return {
    text: text.slice(0, start) + newText.replace(LINE_END, lineEnd) + text.slice(end),
    line: lineAt(first),
  };
}

/** Turns an index that counts each CRLF as one character into an index of `text`. */
function indexWithLineEnds(text: string, plainIndex: number): number {
  let index = plainIndex;
  for (let at = text.indexOf('\r\n'); at >= 0 && at < index; at = text.indexOf('\r\n', at + 2)) {
    index++;
  }
  return index;
}
