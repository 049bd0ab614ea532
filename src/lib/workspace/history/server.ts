// The history routes, in the drawer's own terms.
import type { Entry } from '#protocol/files';
import { api } from '$lib/session/api';
import { toast } from '$lib/ui/toasts.svelte';
import { isConverted } from '../model/media';

export function turnUrl(runId: string, route: 'file' | 'diff', path: string): string {
  return `/api/turns/${runId}/${route}?path=${encodeURIComponent(path)}`;
}

export function previewUrl(route: 'document' | 'calculated' | 'picture', id: string): string {
  return `/api/workspace/${route}?version=${id}`;
}

export function imageUrl(path: string, id: string): string {
  return isConverted(path) ? previewUrl('picture', id) : `/api/history/${id}`;
}

export async function restoreVersion(id: string): Promise<void> {
  const { path } = await api<Entry>(`/api/history/${id}/restore`, { method: 'POST' });
  toast.show(`Restored ${path}`);
}
