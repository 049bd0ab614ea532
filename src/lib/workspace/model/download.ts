import { HoldallError } from '#protocol/errors';
import { fileUrl } from '#protocol/paths';
import { request } from '$lib/session/api';
import type { Files } from './files.svelte';
import type { Item } from './item';
import { pendingTextOf } from './overlay';
import { fetchEntry, workspaceUrl } from './server';

const BLOB_LIFE_MS = 60_000;

export async function download(files: Files, item: Pick<Item, 'name' | 'path'>): Promise<void> {
  const pendingText = pendingTextOf(item.path, files.outbox.waiting);
  if (pendingText !== undefined) return saveContent(item.name, pendingText);

  const path = files.serverPath(item.path);
  if (files.session.isOnline) {
    // A link to a vanished file would fail out of sight, in the browser's list of downloads.
    const { kind } = await fetchEntry(path);
    return kind === 'folder'
      ? saveUrl(`${item.name}.zip`, workspaceUrl('zip', path))
      : saveUrl(item.name, `${fileUrl(path)}?download`);
  }
  const bytes = (await files.copies.recall(path))?.bytes;
  if (bytes) return saveContent(item.name, bytes);
  throw new HoldallError('unreachable', `Downloading ${item.name} needs the server`);
}

/** Asks first, so that a refusal shows in the app. */
export async function downloadFrom(name: string, url: string): Promise<void> {
  await (await request(url)).body?.cancel();
  saveUrl(name, url);
}

export function saveContent(name: string, content: BlobPart): void {
  // With this type the address can never open as a page on our origin (S4).
  const url = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  saveUrl(name, url);
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFE_MS);
}

function saveUrl(name: string, href: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}
