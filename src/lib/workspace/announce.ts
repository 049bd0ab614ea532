import { ALL_TIME_MS } from '#protocol/operations';
import { nameOf } from '#protocol/paths';
import type { Applied } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';

/** Tells the user where an applied operation left something that they would otherwise look for. */
export function announce({ operation, outcome }: Applied, show: (path: string) => void): void {
  const { path, trashId } = outcome;
  if (outcome.followed && path) {
    toast.show(`Saved to ${path}, where the file was moved meanwhile`);
  } else if (operation.type === 'write-file' && path && path !== operation.path) {
    const event = operation.version === null ? 'was created elsewhere' : 'changed';
    toast.show(`${nameOf(operation.path)} ${event} meanwhile, so both versions are kept`, {
      detail: `Yours is ${nameOf(path)}`,
      action: { label: 'Open', run: () => show(path) },
      sticky: true,
    });
  } else if (operation.type === 'delete' && (operation.unseenMs ?? 0) >= ALL_TIME_MS) {
    toast.show(`Merged ${nameOf(operation.path)}`);
  } else if (operation.type === 'delete' && trashId) {
    toast.show(`Moved ${nameOf(operation.path)} to the trash`, {
      action: { label: 'Undo', run: () => restore(trashId) },
    });
  } else if (operation.type === 'move' && trashId) {
    toast.show(`The replaced ${nameOf(operation.to)} is in the trash`, {
      action: { label: 'Restore', run: () => restore(trashId) },
    });
  }
}

function restore(trashId: string): void {
  import('./trash/restore').then(({ restore }) => restore(trashId)).catch(toast.error);
}
