import * as z from 'zod';
import type { Entry } from '#protocol/files';
import { formatBytes } from '#protocol/format';
import type { ToolDeps } from '../deps';
import { locate } from './locate';
import { answer, defineTool, type Tool } from '../tool';

const MOST_ENTRIES = 500;
const { compare } = new Intl.Collator('en', { numeric: true });

export function listFilesTool(deps: ToolDeps): Tool {
  return defineTool({
    name: 'ListFiles',
    description: 'Lists one folder.',
    schema: z.object({
      path: z.string().optional(),
    }),
    readOnly: true,
    async run({ path = '' }) {
      const { entry, note } = await locate(deps, path);
      const entries = entry.kind === 'folder' ? await deps.workspace.list(entry.path) : [entry];
      const shown = entries.sort(foldersFirst).slice(0, MOST_ENTRIES);
      const more = (entries.length - shown.length).toLocaleString('en');
      return answer(
        note,
        shown.map(lineOf).join('\n') || `[${entry.path || 'The workspace'} is empty]`,
        entries.length > shown.length && `[${more} more. Use SearchFiles to find one by name.]`,
      );
    },
  });
}

function foldersFirst(a: Entry, b: Entry): number {
  return Number(b.kind === 'folder') - Number(a.kind === 'folder') || compare(a.name, b.name);
}

function lineOf({ path, kind, size }: Entry): string {
  if (kind === 'folder') return `${path}/`;
  return `${path} (${kind === 'file' ? formatBytes(size) : 'not a regular file'})`;
}
