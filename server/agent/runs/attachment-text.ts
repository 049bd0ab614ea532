// Attachments in words (C2). Paths are quoted for the model, so that no name can pass for more.
import { extname } from 'node:path';
import type { Attachment } from '#protocol/attachments';
import { formatBytes, formatCount } from '#protocol/format';
import { isWithin, joinPath, parentOf, seenFrom } from '#protocol/paths';
import type { WorkspaceEntry } from '../../workspace/entries';
import { parsePath } from '../../workspace/path';
import type { WorkspaceReader } from '../../workspace/reader';

const LISTED = 50;
const DESCRIBED_FOLDERS = 5;
const READ_SINGLY = 5;
const NAMED_TO_USER = 5;

const quoted = (path: string): string => JSON.stringify(path);

const COUNTED_FILES = 2000;
const NAMED_FILES = 12;
const NAMED_TYPES = 5;

/** The same few lines whether ten files came or ten thousand. */
export async function listAttachments(
  sent: Attachment[],
  workspace: WorkspaceReader,
  top: string,
): Promise<string> {
  const attachments = sent.map((each) => asSeenFrom(top, each));
  const isTroubled = ({ state }: Attachment): number => Number(state !== 'intact');
  const sorted = attachments.toSorted((a, b) => isTroubled(b) - isTroubled(a));
  const listed = attachments.length > LISTED ? sorted.slice(0, LISTED) : attachments;
  const folders = listed.filter(({ kind }) => kind === 'folder').slice(0, DESCRIBED_FOLDERS);
  const lines = await Promise.all(
    listed.map(async (each) =>
      lineOf(
        each,
        folders.includes(each) ? await describeFolder(workspace, each.path, top) : undefined,
      ),
    ),
  );
  if (attachments.length > LISTED) lines.push(summaryOf(sorted.slice(LISTED)));
  return [...lines, firstStepWith(listed)].join('\n');
}

/** For a chat in the project at `top`. Of a place outside, the model learns no more than the name. */
function asSeenFrom(top: string, attachment: Attachment): Attachment {
  const [path = attachment.name] = seenFrom(top, [attachment.path]);
  const [renamedFrom] = seenFrom(top, attachment.renamedFrom ? [attachment.renamedFrom] : []);
  return { ...attachment, path, renamedFrom };
}

/** Said beside the question, because a small model overlooks it in the instructions. */
function firstStepWith(attachments: Attachment[]): string {
  const isMany =
    attachments.length > READ_SINGLY || attachments.some(({ kind }) => kind === 'folder');
  const search = isMany ? ' To find the right file, give SearchFiles a word that it holds.' : '';
  return `The user attached this for you to work on. ReadFile opens a file.${search}`;
}

function lineOf(
  { path, kind, size, mediaType, state, renamedFrom }: Attachment,
  holds?: string,
): string {
  if (state === 'missing') return `- ${quoted(path)}: no longer in the workspace`;
  const facts = kind === 'folder' ? ['folder'] : [mediaType, formatBytes(size)];
  if (renamedFrom) facts.push(`attached as ${quoted(renamedFrom)}`);
  if (state === 'changed') facts.push('changed since it was attached');
  return `- ${quoted(path)}: ${facts.join(', ')}${holds ? `. ${holds}` : ''}`;
}

function summaryOf(rest: Attachment[]): string {
  const folders = [...new Set(rest.map(({ path }) => parentOf(path) || '.'))];
  const where = folders.slice(0, 5).map(quoted).join(', ') + (folders.length > 5 ? ', …' : '');
  const size = formatBytes(rest.reduce((sum, attachment) => sum + attachment.size, 0));
  return `- and ${rest.length} more (${size}) in ${where}: find them with your tools`;
}

/** What became of an attachment since the model was last told of it, if anything. */
export function driftOf(before: Attachment, after: Attachment, top: string): string | undefined {
  const now = asSeenFrom(top, after);
  // The project's folder has been renamed, which the model cannot see.
  const told = isWithin(before.path, top) ? asSeenFrom(top, before) : { ...before, path: now.path };
  const events = [
    now.path !== told.path && `is now at ${quoted(now.path)}`,
    now.state !== told.state &&
      {
        missing: 'is no longer in the workspace',
        changed: 'has changed since it was attached',
        intact: 'is again as it was attached',
      }[now.state],
  ].filter(Boolean);
  return events.length > 0 ? `${quoted(told.path)} ${events.join(' and ')}.` : undefined;
}

/** For the user, about a message that is being delivered. */
export function warningsOf(attachments: Attachment[]): string[] {
  const warnings = {
    changed: 'Changed since it was attached',
    missing: 'No longer in the workspace',
  };
  return Object.entries(warnings).flatMap(([state, warning]) => {
    const paths = attachments.filter((each) => each.state === state).map(({ path }) => path);
    const rest = paths.length - NAMED_TO_USER;
    const more = rest > 0 ? ` and ${formatCount(rest, 'other')}` : '';
    return paths.length > 0 ? `${warning}: ${paths.slice(0, NAMED_TO_USER).join(', ')}${more}` : [];
  });
}

/** What a folder holds, in one line however large it is. Paths are below `top`. Nothing if it cannot be read. */
async function describeFolder(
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
