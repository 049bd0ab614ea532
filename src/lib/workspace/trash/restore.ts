import type { Entry } from '#protocol/files';
import { api } from '$lib/session/api';
import { toast } from '$lib/ui/toasts.svelte';

/** Says where the item went, since a taken name gives it another. */
export async function restore(trashId: string): Promise<void> {
  const { path } = await api<Entry>(`/api/trash/${trashId}/restore`, { method: 'POST' });
  toast.show(`Restored ${path}`);
}
