import { extname } from 'node:path';
import { formatBytes, formatCount } from '#protocol/format';
import { joinPath, seenFrom } from '#protocol/paths';
import type { WorkspaceEntry } from '../../workspace/entries';
import { parsePath } from '../../workspace/path';
import type { WorkspaceReader } from '../../workspace/reader';

const COUNTED_FILES = 2000;
const NAMED_FILES = 12;
const NAMED_TYPES = 5;

/** What a folder holds, in one line however large it is. Paths are below `top`. Nothing if it cannot be read. */
export async function describeFolder(
  workspace: WorkspaceReader,
  path: string,
  top: string,
): Promise<string | undefined> {
  const files = await filesIn(workspace, joinPath(top, path)).catch(() => undefined);
  if (!files) return undefined;
  if (files.length === 0) return 'It holds no files';
  const count = `${files.length === COUNTED_FILES ? 'at least ' : ''}${formatCount(files.length, 'file')}`;
  const size = formatBytes(files.reduce((sum, file) => sum + file.size, 0));
  const depthOf = (file: WorkspaceEntry): number => file.path.split('/').length;
  const named = files.toSorted((a, b) => depthOf(a) - depthOf(b)).slice(0, NAMED_FILES);
  // Whole paths, as a small model passes on a name just as it was given.
  const names = seenFrom(
    top,
    named.map((file) => file.path),
  )
    .map((each) => JSON.stringify(each))
    .join(', ');
  if (named.length === files.length) return `It holds ${count} (${size}): ${names}`;
  return `It holds ${count} (${size}; ${commonTypes(files)}), such as ${names}`;
}

async function filesIn(workspace: WorkspaceReader, path: string): Promise<WorkspaceEntry[]> {
  const enter = ({ name }: WorkspaceEntry): boolean =>
    !/^(\.|node_modules$|__pycache__$)/.test(name);
  const files: WorkspaceEntry[] = [];
  for await (const entry of workspace.walk(parsePath(path), { enter })) {
    if (entry.kind === 'file' && files.push(entry) === COUNTED_FILES) break;
  }
  return files;
}

function commonTypes(files: WorkspaceEntry[]): string {
  const counts = new Map<string, number>();
  for (const { name } of files) {
    const type = /^\.\w{1,10}$/.exec(extname(name).toLowerCase())?.[0] ?? 'other';
    counts.set(type, (counts.get(type) ?? 0) + 1);
  }
  const common = [...counts].sort(([, a], [, b]) => b - a).slice(0, NAMED_TYPES);
  return common.map(([type, count]) => `${count} ${type}`).join(', ');
}
