import { untrack } from 'svelte';
import { isChatOperation, type FileOperation } from '#protocol/operations';
import { nameOf, parentOf } from '#protocol/paths';
import { cancelChange } from '$lib/session/cancel-change';
import type { Session } from '$lib/session/session.svelte';
import type { PendingOperation } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';

export interface FileEntry extends PendingOperation {
  operation: FileOperation;
}

/** The part of the outbox that is about files. */
export class FileOutbox {
  readonly waiting: FileEntry[];
  readonly refused: FileEntry[];

  constructor(private readonly session: Session) {
    const entries = $derived(
      session.view.outbox.filter((entry): entry is FileEntry => !isChatOperation(entry.operation)),
    );
    // The view is new at every step of an upload, and the tree should not be rebuilt for that.
    const signature = $derived(entries.map(({ id, state }) => id + (state === 'refused')).join());
    const stable = $derived(signature ? untrack(() => entries) : []);
    this.waiting = $derived(stable.filter(({ state }) => state !== 'refused'));
    this.refused = $derived(stable.filter(({ state }) => state === 'refused'));
  }

  async cancel(entryId: string): Promise<void> {
    const { commands, view } = this.session;
    const entry = view.outbox.find(({ id }) => id === entryId);
    if (entry) await cancelChange(commands, entry);
  }

  /** An open drawer shows refusals in place. Runs as an effect. */
  announceRefusals(drawer: { isOpen: boolean }): void {
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- It must not rerun the effect.
    const known = new Set<string>();
    $effect(() => {
      for (const { id, operation, problem } of this.refused) {
        if (known.has(id)) continue;
        known.add(id);
        if (drawer.isOpen) continue;
        const action = { label: 'Show', run: () => (drawer.isOpen = true) };
        untrack(() => toast.error(failureOf(operation), { detail: problem?.message, action }));
      }
    });
  }
}

export function failureOf(operation: FileOperation): string {
  const name = nameOf(operation.path);
  switch (operation.type) {
    case 'write-file':
      return `${name} was not saved`;
    case 'make-folder':
      return `${name} was not created`;
    case 'delete':
      return `${name} was not deleted`;
    case 'move':
      return `${name} was not ${parentOf(operation.path) === parentOf(operation.to) ? 'renamed' : 'moved'}`;
  }
}
