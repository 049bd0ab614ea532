import type { PendingOperation, SyncCommands } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';

/** Takes a change out of the outbox, with a way back: it may be the only copy of a text. */
export async function cancelChange(commands: SyncCommands, entry: PendingOperation): Promise<void> {
  const { id, operation, state } = entry;
  if (!(await commands.cancelEntry(id))) {
    toast.show('Too late to cancel: the server may have this change already');
  } else if (state !== 'refused' || (operation.type === 'write-file' && operation.text)) {
    const undo = (): void => void commands.submit(operation).catch(toast.error);
    const what = 'path' in operation ? ` to ${operation.path}` : '';
    toast.show(`Cancelled the change${what}`, { action: { label: 'Undo', run: undo } });
  }
}
