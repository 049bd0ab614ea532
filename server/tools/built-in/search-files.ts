import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';
import { hasCode, HoldallError } from '#protocol/errors';
import { formatCount } from '#protocol/format';
import { fileHitOf } from '#protocol/search/hits';
import { textOf } from '../../documents/text-file';
import { isSkipped, NOT_TEXT } from '../../search/file-corpus';
import { withFile } from '../../storage/durable';
import type { WorkspacePath } from '../../workspace/path';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { WorkspaceEntry } from '../../workspace/workspace';
import type { ToolDeps } from '../deps';
import { answer, defineTool, type Tool } from '../tool';
import { locate } from './locate';
import { matchesIn, NOT_YET_READ, type LineMatch } from './search-lines';
import { SearchPattern } from './search-pattern';

const MOST_RESULTS = 100;
const MOST_LINES_OF_A_FILE = 20;
const MOST_WITH_CONTEXT = 20;
const MOST_NAMED_GAPS = 10;
const SECONDS = 30;
/** Once something is found, scans and speech get little more than the time to fetch earlier readings. */
const SLOW_FILES_MS = 3000;

const MORE_LINES = '[more lines match] To count them, use ExecuteCommand with grep -c.';

export function searchFilesTool(deps: ToolDeps): Tool {
  return defineTool({
    name: 'SearchFiles',
    description:
      'Finds words in all text files and documents, and in file names. pattern is the words, a regex or a glob.',
    schema: z.object({
      pattern: z.string().min(1).max(1000),
      path: z.string().optional(),
    }),
    readOnly: true,
    async run({ pattern, path = '' }, call) {
      const { entry, note } = await locate(deps, path);
      const deadline = AbortSignal.timeout(SECONDS * 1000);
      const signal = AbortSignal.any([call.signal, deadline]);
      const search = new Search(deps, new SearchPattern(pattern), entry);
      await search.run(signal).catch((error: unknown) => {
        if (!deadline.aborted) throw error;
      });
      const { names, lines, gaps } = search;
      return answer(
        note,
        names.size > 0 && `Names that match:\n${[...names].join('\n')}`,
        lines.size > 0 && `Lines that match:\n${[...lines.values()].join('\n')}`,
        names.size + lines.size === 0 && 'No matches',
        Math.max(names.size, lines.size) >= MOST_RESULTS &&
          '[There may be more. Narrow the pattern or the path.]',
        gaps.size > 0 && describeGaps(gaps),
        deadline.aborted && `[The search was cut short after ${SECONDS} s. Narrow the path.]`,
      );
    },
  });
}

/** Goes from quick to slow: names, then the text that files hold, then scans and speech. */
class Search {
  readonly names = new Set<string>();
  /** With its context, by the line alone, as a document with scans is gone through twice. */
  readonly lines = new Map<string, string>();
  /** By path, why a file was not searched in full. */
  readonly gaps = new Map<string, string>();
  readonly #slowFiles = new Set<WorkspacePath>();
  /** Their scans and speech have been read, and so cost nothing. */
  readonly #indexed = new Set<WorkspacePath>();

  constructor(
    private readonly deps: Pick<ToolDeps, 'workspace' | 'documents' | 'findInFiles'>,
    private readonly pattern: SearchPattern,
    private readonly start: WorkspaceEntry,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    if (this.start.kind === 'folder') await this.#inFolder(signal);
    else await this.#inFile(this.start.path, signal);

    const hasFound = this.start.kind === 'folder' && this.names.size + this.lines.size > 0;
    const patience = hasFound ? AbortSignal.timeout(SLOW_FILES_MS) : undefined;
    try {
      for (const path of this.#slowFiles) {
        await this.#inFile(path, AbortSignal.any([signal, patience ?? signal]));
      }
    } catch (error) {
      if (!patience?.aborted || signal.aborted) throw error;
    }
  }

  async #inFolder(signal: AbortSignal): Promise<void> {
    if (await this.#inIndex(signal)) return;
    const entries = [];
    const enter = ({ name }: WorkspaceEntry): boolean => !isSkipped(name);
    for await (const entry of this.deps.workspace.walk(this.start.path, { enter })) {
      signal.throwIfAborted();
      entries.push(entry);
    }
    this.#addNames(entries);
    if (this.pattern.isGlob && this.names.size > 0) return;
    for (const { path, kind, size } of entries) {
      if (kind === 'file' && size > 0) await this.#inFile(path, signal);
    }
  }

  /** Opens only the files that hold the words, and those that the index has not read in full. */
  async #inIndex(signal: AbortSignal): Promise<boolean> {
    const { workspace, findInFiles } = this.deps;
    const { words } = this.pattern;
    const folder = await workspace.resolve(this.start.path);
    const found = words && (await findInFiles(words, folder, 2 * MOST_RESULTS));
    if (!found) return false;
    this.#addNames(workspace.catalogued(folder).filter(({ path }) => !isSkipped(path)));
    const unknown = new Set(found.unknown as WorkspacePath[]);
    for (const match of found.matches) {
      const path = match.key as WorkspacePath;
      const before = this.lines.size;
      if (!match.passage) {
        if (this.names.size < MOST_RESULTS) this.names.add(path);
        continue;
      }
      if (!unknown.has(path)) this.#indexed.add(path);
      await this.#inFile(path, signal);
      if (unknown.delete(path) || this.lines.size > before || before >= MOST_RESULTS) continue;
      // No one line holds all the words.
      const { line, snippet } = fileHitOf(match, words);
      this.#addLine(`${path}:${line}: ${snippet}`);
    }
    for (const path of unknown) await this.#inFile(path, signal);
    return true;
  }

  #addNames(entries: { path: string; kind: string }[]): void {
    for (const { path, kind } of this.pattern.named(entries).slice(0, MOST_RESULTS)) {
      this.names.add(kind === 'folder' ? `${path}/` : path);
    }
  }

  #addLine(line: string, [before, after]: LineMatch['around'] = []): void {
    const hasContext = this.pattern.words && this.lines.size < MOST_WITH_CONTEXT;
    this.lines.set(line, hasContext ? [before, line, after].filter(Boolean).join('\n') : line);
  }

  async #inFile(path: WorkspacePath, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.lines.size >= MOST_RESULTS) return;
    const mostLines = path === this.start.path ? MOST_RESULTS : MOST_LINES_OF_A_FILE;
    const isSecondLook = this.#slowFiles.has(path);
    try {
      await withFile(this.deps.workspace.open(path), async (file) => {
        let found = 0;
        for await (const { line, around } of await this.#matchesIn(path, file, signal)) {
          if (found++ === mostLines) return this.#addLine(`${path}: ${MORE_LINES}`);
          this.#addLine(`${path}:${line}`, around);
          if (this.lines.size >= MOST_RESULTS) return;
        }
      });
      if (isSecondLook && this.gaps.get(path) === NOT_YET_READ) this.gaps.delete(path);
    } catch (error) {
      signal.throwIfAborted();
      if (hasCode(error, 'not-found', 'not-a-file')) return;
      if (!(error instanceof HoldallError) || error === SearchPattern.TOO_SLOW) throw error;
      this.gaps.set(path, error.message);
    }
  }

  async #matchesIn(
    path: WorkspacePath,
    file: FileHandle,
    signal: AbortSignal,
  ): Promise<AsyncIterable<LineMatch> | []> {
    const document = await this.deps.documents.open(file, path, { signal });
    if (!document) {
      const encoding = await detectFileEncoding(file);
      if (!encoding) throw NOT_TEXT;
      return matchesIn(textOf(file, encoding, signal), this.pattern);
    }
    const onGap = (why: string): void => {
      if (why === NOT_YET_READ) this.#slowFiles.add(path);
      this.gaps.set(path, why);
    };
    const isWhole = this.#slowFiles.has(path) || this.#indexed.has(path);
    if (!isWhole && (document.format === 'image' || document.format === 'audio')) {
      onGap(NOT_YET_READ);
      return [];
    }
    const text = isWhole ? document.text({ keepLineNumbers: true }) : document.draft();
    return matchesIn(text, this.pattern, { isDocument: true, onGap });
  }
}

function describeGaps(gaps: Map<string, string>): string {
  const named = [...gaps].slice(0, MOST_NAMED_GAPS).map(([path, why]) => `${path}: ${why}`);
  const rest = gaps.size - named.length;
  if (rest > 0) named.push(`[And ${formatCount(rest, 'other file')}]`);
  return `Not searched in full:\n${named.join('\n')}`;
}
