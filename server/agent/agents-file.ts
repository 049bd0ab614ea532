import { LIMITS } from '#protocol/limits';
import type { Trash } from '../history/trash';
import type { Workspace } from '../workspace/workspace';
import type { Content } from '../tools/proposals/content';
import type { Proposals } from '../tools/proposals/proposals';
import { USER } from '../workspace/authors';
import { parsePath } from '../workspace/path';
import { decodeText } from '../workspace/text/text-encoding';
import { readStart } from '../workspace/text/text-files';

export const AGENTS_FILE = parsePath('AGENTS.md');
const MOST_BYTES = 4 * LIMITS.textBytes;

/** Makes the workspace's standing instructions a subject of proposals. */
export function addAgentsFile(
  proposals: Proposals,
  { workspace, trash }: { workspace: Workspace; trash: Trash },
): Promise<void> {
  /** What cannot be read as text, such as a folder or a link that leads outside, says nothing. */
  async function read(): Promise<Content> {
    const real = await workspace.root.resolve(AGENTS_FILE).catch(() => AGENTS_FILE);
    const start = await readStart(workspace, real, MOST_BYTES).catch(() => undefined);
    const text = start?.encoding ? decodeText(start.bytes, start.encoding) : '';
    return real === AGENTS_FILE ? { text } : { text, link: real };
  }

  async function restore(accepted: Content, seen: Content): Promise<Content> {
    const { text } = accepted;
    const staysInPlace = seen.link === accepted.link && (seen.link ?? (seen.text && text));
    if (!staysInPlace && (await workspace.describe(AGENTS_FILE))) {
      await trash.put(AGENTS_FILE, USER, 'replaced');
    }
    if (text || staysInPlace) {
      await workspace.write(AGENTS_FILE, Buffer.from(text), USER, { restoring: true });
    }
    return staysInPlace ? accepted : { text };
  }

  // A card that is on show follows an undo or an edit.
  const follow = (): void => void (proposals.pending().length > 0 && proposals.refresh());
  workspace.touched.on(follow);
  workspace.watcher?.changed.on(follow);
  const effect = 'It steers every chat. Until you accept, the earlier text holds.';
  return proposals.add({ name: AGENTS_FILE, effect, read, restore });
}
