import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';
import { hasCode } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { Workspace, WorkspaceEntry } from '../../workspace/workspace';
import { linesOf } from '../../documents/line-window';
import { textOf } from '../../documents/text-file';
import type { ToolDeps } from '../deps';
import { locate, withFile } from './locate';
import { SearchPattern } from './search-pattern';
import { answer, defineTool, type Tool } from '../tool';

const MOST_RESULTS = 100;
const MOST_LINES_OF_A_FILE = 20;
const EXCERPT_CHARS = 240;
const SECONDS = 30;
const SKIPPED_FOLDERS = ['.git', 'node_modules', '.venv', '__pycache__'];

export function searchFilesTool(deps: ToolDeps): Tool {
  return defineTool({
    name: 'SearchFiles',
    description:
      'Finds files by name and lines of text files by content. pattern is text, a regex or a glob such as *.csv.',
    schema: z.object({
      pattern: z.string().min(1).max(1000),
      path: z.string().optional(),
    }),
    readOnly: true,
    async run({ pattern, path = '' }, call) {
      const { entry, note } = await locate(deps, path);
      const deadline = AbortSignal.timeout(SECONDS * 1000);
      const signal = AbortSignal.any([call.signal, deadline]);
      const search = new Search(deps.workspace, new SearchPattern(pattern), signal);
      await search.through(entry).catch((error: unknown) => {
        if (!deadline.aborted) throw error;
      });
      const { names, lines } = search;
      return answer(
        note,
        names.length > 0 && `Names that match:\n${names.join('\n')}`,
        lines.length > 0 && `Lines that match:\n${lines.join('\n')}`,
        names.length + lines.length === 0 && 'No matches',
        Math.max(names.length, lines.length) >= MOST_RESULTS &&
          '[There may be more. Narrow the pattern or the path.]',
        deadline.aborted && `[The search was cut short after ${SECONDS} s. Narrow the path.]`,
      );
    },
  });
}

class Search {
  readonly names: string[] = [];
  readonly lines: string[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly pattern: SearchPattern,
    private readonly signal: AbortSignal,
  ) {}

  async through(start: WorkspaceEntry): Promise<void> {
    if (start.kind !== 'folder') return this.#inFile(start, MOST_RESULTS);
    const enter = ({ name }: WorkspaceEntry): boolean => !SKIPPED_FOLDERS.includes(name);
    // Names first: they are quick, and one huge file must not use up their time.
    for await (const { path, name, kind } of this.workspace.walk(start.path, { enter })) {
      this.signal.throwIfAborted();
      if (this.pattern.matchesName(path, name))
        this.names.push(kind === 'folder' ? `${path}/` : path);
      if (this.names.length >= MOST_RESULTS) break;
    }
    for await (const entry of this.workspace.walk(start.path, { enter })) {
      this.signal.throwIfAborted();
      if (this.lines.length >= MOST_RESULTS) break;
      if (entry.kind !== 'file' || entry.size === 0) continue;
      await this.#inFile(entry, MOST_LINES_OF_A_FILE).catch((error: unknown) => {
        if (!hasCode(error, 'not-found', 'not-a-file', 'permission-denied')) throw error;
      });
    }
  }

  #inFile({ path }: WorkspaceEntry, mostLines: number): Promise<void> {
    return withFile(this.workspace.open(path), async (file) => {
      let found = 0;
      for await (const match of this.#matchesIn(file)) {
        if (found++ === mostLines) return void this.lines.push(`${path}: [more lines match]`);
        if (this.lines.push(`${path}:${match}`) >= MOST_RESULTS) return;
      }
    });
  }

  async *#matchesIn(file: FileHandle): AsyncGenerator<string> {
    const encoding = await detectFileEncoding(file);
    if (!encoding) return;
    let before = 0;
    for await (const lines of linesOf(textOf(file, encoding, this.signal), 4 * MiB)) {
      const columns = this.pattern.inLines(lines);
      for (const [index, line] of lines.entries()) {
        const column = columns[index] ?? -1;
        if (column >= 0) yield `${before + index + 1}: ${excerpt(line, column)}`;
      }
      before += lines.length;
    }
  }
}

function excerpt(line: string, column: number): string {
  const start = line.length > EXCERPT_CHARS ? Math.max(0, column - EXCERPT_CHARS / 3) : 0;
  const end = start + EXCERPT_CHARS;
  return `${start > 0 ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`;
}
