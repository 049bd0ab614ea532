// The history routes, in the drawer's own terms.
import type { Entry } from '#protocol/files';
import { api } from '$lib/session/api';
import { toast } from '$lib/ui/toasts.svelte';

export function turnUrl(runId: string, route: 'file' | 'diff', path: string): string {
  return `/api/turns/${runId}/${route}?path=${encodeURIComponent(path)}`;
}

export async function restoreVersion(id: string): Promise<void> {
  const { path } = await api<Entry>(`/api/history/${id}/restore`, { method: 'POST' });
  toast.show(`Restored ${path}`);
}
