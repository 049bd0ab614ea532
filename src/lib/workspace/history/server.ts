// The history routes, in the drawer's own terms.
import type { Entry } from '#protocol/files';
import type { FileHistory, FileVersion } from '#protocol/history';
import { pictureUrl } from '#protocol/pictures';
import { api } from '$lib/session/api';
import { toast } from '$lib/ui/toasts.svelte';
import { isConverted } from '../model/media';

export function turnUrl(runId: string, route: 'file' | 'diff', path: string): string {
  return `/api/turns/${runId}/${route}?path=${encodeURIComponent(path)}`;
}

export function previewUrl(route: 'document' | 'calculated', id: string): string {
  return `/api/workspace/${route}?version=${id}`;
}

export function imageUrl(path: string, id: string): string {
  return isConverted(path) ? pictureUrl(path, { id }) : `/api/history/${id}`;
}

/** What the file held at that time. */
export async function versionAt(path: string, time: number): Promise<FileVersion | undefined> {
  const { versions } = await api<FileHistory>(`/api/history?path=${encodeURIComponent(path)}`);
  return versions.find(({ at }) => at <= time);
}

export async function restoreVersion(id: string): Promise<void> {
  const { path } = await api<Entry>(`/api/history/${id}/restore`, { method: 'POST' });
  toast.show(`Restored ${path}`);
}
