import { HoldallError } from '#protocol/errors';
import { fileUrl } from '#protocol/paths';
import { request } from '$lib/session/api';
import { handOver, handOverResponse, type Way } from '$lib/ui/hand-over';
import type { Files } from './files.svelte';
import type { Item } from './item';
import { mediaOf } from './media';
import { pendingTextOf } from './overlay';
import { fetchEntry, workspaceUrl } from './server';

export async function download(
  files: Files,
  item: Pick<Item, 'name' | 'path'>,
  way: Way = 'save',
): Promise<void> {
  const pendingText = pendingTextOf(item.path, files.outbox.waiting);
  if (pendingText !== undefined) return handOver(item.name, pendingText, way);

  const path = files.serverPath(item.path);
  if (files.session.isOnline) {
    return (await fetchEntry(path)).kind === 'folder'
      ? downloadFrom(`${item.name}.zip`, workspaceUrl('zip', path), way)
      : downloadFrom(item.name, `${fileUrl(path)}?download`, way);
  }
  const bytes = (await files.copies.recall(path))?.bytes;
  if (!bytes) throw new HoldallError('unreachable', `Downloading ${item.name} needs the server`);
  const type = mediaOf(path)?.type ?? 'text/plain';
  return handOver(item.name, new Blob([bytes], { type }), way);
}

/** Asks first: a link that is refused would fail out of sight, in the browser's downloads. */
export async function downloadFrom(name: string, url: string, way: Way = 'save'): Promise<void> {
  await handOverResponse(name, await request(url), way);
}
