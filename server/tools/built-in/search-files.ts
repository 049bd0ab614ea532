import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';
import { hasCode, HoldallError } from '#protocol/errors';
import { formatCount } from '#protocol/format';
import { slotIn } from '../../documents/scanned-pages';
import { textOf } from '../../documents/text-file';
import { SKIPPED_FOLDERS } from '../../search/file-corpus';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { WorkspaceEntry } from '../../workspace/workspace';
import type { ToolDeps } from '../deps';
import { locate, withFile } from './locate';
import { matchesInDocument, matchesInText } from './search-lines';
import { SearchPattern } from './search-pattern';
import { answer, defineTool, type Tool } from '../tool';

const MOST_RESULTS = 100;
const MOST_LINES_OF_A_FILE = 20;
const MOST_NAMED_GAPS = 10;
const SECONDS = 30;
/** Once something is found, scans and speech get little more than the time to fetch earlier readings. */
const AFTERTHOUGHT_MS = 3000;

const NOT_YET_READ = 'its scans or speech are not read yet: ReadFile does that';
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
        names.length > 0 && `Names that match:\n${names.join('\n')}`,
        lines.size > 0 && `Lines that match:\n${[...lines].join('\n')}`,
        names.length + lines.size === 0 && 'No matches',
        Math.max(names.length, lines.size) >= MOST_RESULTS &&
          '[There may be more. Narrow the pattern or the path.]',
        gaps.size > 0 && describeGaps(gaps),
        deadline.aborted && `[The search was cut short after ${SECONDS} s. Narrow the path.]`,
      );
    },
  });
}

/** Goes from quick to slow: names, then the text that files hold, then scans and speech. */
class Search {
  readonly names: string[] = [];
  /** A set, as a document with scans is gone through twice. */
  readonly lines = new Set<string>();
  /** By path, why a file was not searched in full. */
  readonly gaps = new Map<string, string>();
  readonly #slowFiles = new Set<WorkspaceEntry>();

  constructor(
    private readonly deps: Pick<ToolDeps, 'workspace' | 'documents'>,
    private readonly pattern: SearchPattern,
    private readonly start: WorkspaceEntry,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    if (this.start.kind === 'folder') await this.#inFolder(signal);
    else await this.#inFile(this.start, signal);

    const hasFound = this.start.kind === 'folder' && this.names.length + this.lines.size > 0;
    const patience = hasFound ? AbortSignal.timeout(AFTERTHOUGHT_MS) : undefined;
    try {
      for (const entry of this.#slowFiles) {
        if (this.lines.size >= MOST_RESULTS) break;
        await this.#inFile(entry, AbortSignal.any([signal, patience ?? signal]));
      }
    } catch (error) {
      if (!patience?.aborted || signal.aborted) throw error;
    }
  }

  async #inFolder(signal: AbortSignal): Promise<void> {
    const enter = ({ name }: WorkspaceEntry): boolean => !SKIPPED_FOLDERS.includes(name);
    const walk = () => this.deps.workspace.walk(this.start.path, { enter });
    for await (const { path, name, kind } of walk()) {
      signal.throwIfAborted();
      if (this.pattern.matchesName(path, name))
        this.names.push(kind === 'folder' ? `${path}/` : path);
      if (this.names.length >= MOST_RESULTS) break;
    }
    if (this.pattern.isGlob && this.names.length > 0) return;
    for await (const entry of walk()) {
      signal.throwIfAborted();
      if (this.lines.size >= MOST_RESULTS) break;
      if (entry.kind === 'file' && entry.size > 0) await this.#inFile(entry, signal);
    }
  }

  async #inFile(entry: WorkspaceEntry, signal: AbortSignal): Promise<void> {
    const { path } = entry;
    const mostLines = entry === this.start ? MOST_RESULTS : MOST_LINES_OF_A_FILE;
    const isSecondLook = this.#slowFiles.has(entry);
    try {
      await withFile(this.deps.workspace.open(path), async (file) => {
        let found = 0;
        for await (const match of await this.#matchesIn(entry, file, signal)) {
          if (found++ === mostLines) return void this.lines.add(`${path}: ${MORE_LINES}`);
          if (this.lines.add(`${path}:${match}`).size >= MOST_RESULTS) return;
        }
      });
      if (isSecondLook) this.gaps.delete(path);
    } catch (error) {
      signal.throwIfAborted();
      if (hasCode(error, 'not-found', 'not-a-file')) return;
      if (!(error instanceof HoldallError) || error === SearchPattern.TOO_SLOW) throw error;
      this.gaps.set(path, error.message);
    }
  }

  async #matchesIn(
    entry: WorkspaceEntry,
    file: FileHandle,
    signal: AbortSignal,
  ): Promise<AsyncIterable<string> | []> {
    const document = await this.deps.documents.open(file, entry.path, { signal });
    if (!document) {
      const encoding = await detectFileEncoding(file);
      if (!encoding) throw new HoldallError('unreadable', 'not text or a known document');
      return matchesInText(textOf(file, encoding, signal), this.pattern);
    }
    if (this.#slowFiles.has(entry)) {
      return matchesInDocument(document.text({ keepLineNumbers: true }), this.pattern);
    }
    const putOff = (): void => {
      this.#slowFiles.add(entry);
      this.gaps.set(entry.path, NOT_YET_READ);
    };
    if (document.format === 'image' || document.format === 'audio') {
      putOff();
      return [];
    }
    return matchesInDocument(document.draft(), this.pattern, (line) => {
      if (slotIn(line) !== undefined) putOff();
    });
  }
}

function describeGaps(gaps: Map<string, string>): string {
  const named = [...gaps].slice(0, MOST_NAMED_GAPS).map(([path, why]) => `${path}: ${why}`);
  const rest = gaps.size - named.length;
  if (rest > 0) named.push(`[And ${formatCount(rest, 'other file')}]`);
  return `Not searched in full:\n${named.join('\n')}`;
}
