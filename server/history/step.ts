// What one tool call did to the workspace, for those who check its work.
import type { ReadableFile } from '../storage/durable';
import type { ByteSource } from '../workspace/disk/transfer';
import type { WorkspacePath } from '../workspace/path';
import type { WorkspaceEntry } from '../workspace/workspace';
import { hasSameContent, modifiedAt, type KnownFile } from '../workspace/catalogue/file-state';
import { sidesOf, sourcesAmong } from './report';
import type { HistoryStore } from './store';

/** Some file systems keep dates to two seconds, and a network's has a clock of its own. */
const DATE_SLACK_MS = 60_000;

export interface FileContent {
  path: WorkspacePath;
  size: number;
  /** Its SHA-256, where that is known. */
  hash?: string;
  /** The caller closes it. Throws `not-found` if no copy was kept. */
  open(): Promise<ReadableFile>;
}

/** A file as the step left it. */
export interface WrittenFile extends FileContent {
  /** Absent for a new file. Its path differs if the step also renamed the file. */
  before?: FileContent;
  /** It was in the workspace already, or came with an old date, as out of an archive. */
  isCopy(): boolean;
  /** As part of the same turn. Throws `version-changed` if someone has changed the file since. */
  rewrite(content: ByteSource): Promise<WorkspaceEntry>;
}

/** Leaves out files that were only renamed, and those that someone else may have written. */
export function writtenSince(
  store: HistoryStore,
  runId: string,
  { mark, startedAt }: { mark: number; startedAt: number },
): WrittenFile[] {
  const { turns, reader, workspace } = store;
  const changes = turns.changes(runId, mark);
  const sources = sourcesAmong(changes);
  const contentOf = (file: KnownFile): FileContent => {
    const { size, hash } = file.state;
    return { path: file.path, size, hash, open: () => reader.open(file) };
  };
  return changes.flatMap((change) => {
    const { path, after, uncertain } = change;
    const [{ path: formerPath, state }] = sidesOf(change, sources.get(change.path));
    const before = state?.kind === 'file' ? state : undefined;
    if (after?.kind !== 'file' || uncertain || (before && hasSameContent(before, after))) return [];
    return {
      ...contentOf({ path, state: after }),
      before: before && contentOf({ path: formerPath, state: before }),
      isCopy: () =>
        modifiedAt(after) < startedAt - DATE_SLACK_MS ||
        changes.some(
          (each) => each.before?.kind === 'file' && hasSameContent(each.before, after),
        ) ||
        store.catalogue.entries
          .withHash(after.hash ?? '')
          .some(({ path: other }) => changes.every((each) => each.path !== other)),
      rewrite: (content) =>
        workspace.write(path, content, { kind: 'run', runId }, { version: after.version }),
    };
  });
}
