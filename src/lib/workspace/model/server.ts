// The workspace routes, in the drawer's own terms.
import { hasCode } from '#protocol/errors';
import type { Entry, Found, Listing, SearchResult, TextContent } from '#protocol/files';
import { fileUrl } from '#protocol/paths';
import { api, request } from '$lib/session/api';
import type { CachedFile } from '$lib/store/workspace-records';
import type { Matches } from './search';

export function workspaceUrl(
  route: 'list' | 'entry' | 'text' | 'document' | 'calculated' | 'pdf' | 'tracked' | 'zip',
  path: string,
): string {
  return `/api/workspace/${route}?path=${encodeURIComponent(path)}`;
}

export async function fetchListing(folder: string): Promise<Entry[]> {
  return (await api<Listing>(workspaceUrl('list', folder))).entries;
}

export async function fetchEntry(path: string): Promise<Entry> {
  return (await api<Found>(workspaceUrl('entry', path))).entry;
}

export async function searchNames(query: string, top: string): Promise<Matches> {
  const url = `/api/workspace/search?q=${encodeURIComponent(query.trim())}&path=${encodeURIComponent(top)}`;
  const { entries, truncated } = await api<SearchResult>(url);
  return { items: entries, scope: truncated ? 'first' : 'all' };
}

/** A file that is not text comes with its version and size alone. */
export async function fetchText(path: string, chosenEncoding?: string): Promise<CachedFile> {
  try {
    const choice = chosenEncoding ? `&encoding=${encodeURIComponent(chosenEncoding)}` : '';
    const content = await api<TextContent>(workspaceUrl('text', path) + choice);
    const { text, truncated, encoding, version, size } = content;
    const guessedEncoding = encoding.startsWith('utf-') ? undefined : encoding;
    return { version, size, text: { content: text, truncated, guessedEncoding, chosenEncoding } };
  } catch (error) {
    if (!hasCode(error, 'unreadable')) throw error;
    const { version, size } = await fetchEntry(path);
    return { version, size };
  }
}

export async function fetchBytes(path: string): Promise<CachedFile> {
  const response = await request(fileUrl(path));
  const bytes = await response.arrayBuffer();
  // A proxy that compresses marks the tag as weak.
  const version = response.headers.get('etag')?.replace(/^(W\/)?"|"$/g, '') ?? '';
  return { version, size: bytes.byteLength, bytes };
}
