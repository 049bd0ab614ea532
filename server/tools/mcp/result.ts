// What an MCP server answered, as a tool result. Its files and pictures go to the workspace.
import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { messageOf } from '#protocol/errors';
import { nameOf } from '#protocol/paths';
import type { ToolImage, ToolResult } from '#protocol/tool-result';
import { CapturedOutput } from '../../sandbox/output';
import { withFile } from '../../storage/durable';
import type { WorkspacePath } from '../../workspace/path';
import { imageOf } from '../built-in/present-document';
import type { ToolDeps } from '../deps';
import { downloadPath, saveDownload } from '../downloads';
import type { ToolCaller } from '../tool';

const MOST_PICTURES = 4;

export async function resultOf(
  tool: string,
  { content, structuredContent, isError = false }: CallToolResult,
  deps: ToolDeps,
  call: ToolCaller,
): Promise<ToolResult> {
  const images: ToolImage[] = [];
  const save = async (name: string, base64: string, type = ''): Promise<string> => {
    try {
      const path = await downloadPath(deps.workspace, name, type);
      await saveDownload(deps.workspace, path, Buffer.from(base64, 'base64'), call);
      const isShown = type.startsWith('image/') && images.length < MOST_PICTURES;
      if (isShown) images.push(...(await picturesIn(path, deps, call)));
      return `[Saved as ${path}]`;
    } catch (error) {
      // The call has had its effect, so the rest of its answer still counts.
      return `[A file (${type}) could not be saved: ${messageOf(error)}]`;
    }
  };

  const parts: string[] = [];
  for (const part of content) {
    if (part.type === 'text') parts.push(part.text);
    else if (part.type === 'resource_link') parts.push(`[${part.name}](${part.uri})`);
    else if (part.type !== 'resource') parts.push(await save(tool, part.data, part.mimeType));
    else if ('text' in part.resource) parts.push(part.resource.text);
    else {
      const { uri, blob, mimeType } = part.resource;
      parts.push(await save(nameOf(uri) || tool, blob, mimeType));
    }
  }
  if (structuredContent !== undefined && !isRepeated(structuredContent, content)) {
    parts.push(JSON.stringify(structuredContent));
  }

  const output = new CapturedOutput(deps.host.outputs);
  await output.add(Buffer.from(parts.join('\n') || '[No output]'));
  await output.close();
  return { text: output.text(), isError, ...(images.length > 0 && { images }) };
}

/** Most servers give the same data twice, at times wrapped as `{"result": …}`. */
function isRepeated(data: unknown, content: CallToolResult['content']): boolean {
  const texts = content.flatMap((part) => (part.type === 'text' ? part.text : []));
  const values = texts.map((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  });
  const fields: unknown[] = Object.values(data ?? {});
  return [data, ...(fields.length === 1 ? fields : [])].some((each) =>
    [content, values, ...values, ...texts].some((said) => isDeepStrictEqual(said, each)),
  );
}

/** Through the document service, which gives a size and type that every provider takes. */
async function picturesIn(
  path: WorkspacePath,
  { workspace, documents }: ToolDeps,
  { signal }: ToolCaller,
): Promise<ToolImage[]> {
  return withFile(workspace.open(path), async (file) => {
    const picture = await (await documents.open(file, path, { signal }))?.picture();
    return picture ? [imageOf(picture)] : [];
  }).catch(() => []);
}
