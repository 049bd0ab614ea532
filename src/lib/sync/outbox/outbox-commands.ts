import { fromProblem, HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { LIMITS } from '#protocol/limits';
import { Operation } from '#protocol/operations';
import { newId, parse } from '#protocol/schema';
import type { Edit } from '$lib/store/ledger-edit';
import type { OutboxRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import { restartChips } from '../uploads/chip-commands';
import {
  attachmentsOf,
  cancelUpload,
  chipOfExisting,
  chipsOfDraft,
  chipsOfEntry,
  removeChips,
  uploadsOf,
} from '../uploads/chip-records';
import type { OutgoingMessage } from '../view';
import { forgoMove } from './failed-move';

/** What the user does with the outbox. */
export class OutboxCommands {
  /** Messages that were cancelled while storage refused them, and so could not keep their text. */
  readonly #withdrawn = new Set<string>();

  constructor(private readonly deps: EngineDeps) {}

  async sendMessage({ draftId, attachments = [], ...message }: OutgoingMessage): Promise<string> {
    const { ledger } = this.deps;
    const filesAreIn = attachmentsOf(ledger, chipsOfDraft(ledger, draftId)) !== undefined;
    const operation: Operation = { type: 'send-message', attachments: [], ...message };
    const id = await this.#enqueue(operation, filesAreIn, (edit, entryId) => {
      edit.moveText({ from: draftId });
      edit.awaitAnswerIn(message.conversationId);
      const place = { in: 'outbox', entryId } as const;
      for (const chip of chipsOfDraft(ledger, draftId)) {
        edit.put('chips', { ...chip, held: false, place });
      }
      for (const item of attachments) edit.put('chips', chipOfExisting(ledger, item, place));
    });
    // Neither end has the text, so this must fail for the composer to keep it.
    const refusal = ledger.isStored('outbox', id)
      ? undefined
      : ledger.rows('outbox').get(id)?.problem;
    if (refusal) await this.cancel(id, draftId);
    if (!this.#withdrawn.delete(id)) return id;
    throw refusal
      ? fromProblem(refusal)
      : new HoldallError('cancelled', 'The message was not sent');
  }

  submit(operation: Operation): Promise<string> {
    return this.#enqueue(operation, true, (edit) => {
      if (operation.type === 'delete-conversation')
        this.#dropUnsent(edit, operation.conversationId);
    });
  }

  async retry(entryId: string): Promise<void> {
    await this.#withEntry(entryId, (edit, entry) => {
      edit.put('outbox', { ...entry, state: 'waiting', problem: undefined });
      restartChips(this.deps, edit, chipsOfEntry(this.deps.ledger, entryId));
    });
  }

  async sendWithoutFailed(entryId: string): Promise<'kept' | 'dropped'> {
    const { ledger } = this.deps;
    let isEmpty = false;
    await this.#withEntry(entryId, (edit, { operation }) => {
      isEmpty = operation.type === 'send-message' && !operation.text.trim();
      for (const chip of chipsOfEntry(ledger, entryId)) {
        const uploads = uploadsOf(ledger, [chip]);
        const failed = uploads.filter(({ failure }) => failure);
        for (const upload of failed) cancelUpload(edit, upload);
        if (failed.length > 0 && failed.length === uploads.length) edit.remove('chips', chip.id);
        else isEmpty = false;
      }
      if (isEmpty) edit.remove('outbox', entryId);
    });
    return isEmpty ? 'dropped' : 'kept';
  }

  cancel(entryId: string, draftId?: string): Promise<boolean> {
    const { ledger } = this.deps;
    return this.#withEntry(entryId, (edit, entry) => {
      const { operation } = entry;
      const chips = chipsOfEntry(ledger, entryId);
      edit.remove('outbox', entryId);
      if (entry.state !== 'refused') forgoMove(ledger, edit, entry);
      const isMessage = operation.type === 'send-message';
      if (isMessage && !ledger.isStored('outbox', entryId)) this.#withdrawn.add(entryId);
      if (draftId === undefined) return removeChips(ledger, edit, chips);
      if (isMessage) edit.moveText({ to: draftId, text: operation.text });
      for (const chip of chips) edit.put('chips', { ...chip, place: { in: 'draft', draftId } });
    });
  }

  /** Resolves once the operation is stored: on this device or, if that refuses, on the server. */
  async #enqueue(
    input: Operation,
    canGoNow: boolean,
    also: (edit: Edit, entryId: string) => void,
  ): Promise<string> {
    const { connection, ledger, platform, tabs } = this.deps;
    const operation = checked(input);
    const id = newId();
    const createdAt = platform.clock.now();
    const tab = { id: tabs.id, startedAt: tabs.startedAt };
    const decide = (edit: Edit): void => {
      also(edit, id);
      const order = ledger.nextOrder();
      edit.put('outbox', { id, order, operation, createdAt, tab, state: 'waiting' });
    };
    // One change either way: a second would queue behind later operations, and lose its place.
    const mustStore = !canGoNow || !connection.isOpen;
    await ledger.change(decide, { mustStore });
    await this.#untilSafe(id);
    return id;
  }

  async #untilSafe(id: string): Promise<void> {
    const { ledger } = this.deps;
    const isAtRisk = (): boolean => {
      const state = ledger.rows('outbox').get(id)?.state;
      return state !== undefined && state !== 'refused' && !ledger.isStored('outbox', id);
    };
    while (isAtRisk()) await ledger.changed.next();
  }

  /** A deleted chat's draft and messages go too, or their uploads would run on out of sight. */
  #dropUnsent(edit: Edit, conversationId: string): void {
    const { ledger } = this.deps;
    edit.moveText({ from: conversationId });
    removeChips(ledger, edit, chipsOfDraft(ledger, conversationId));
    for (const { id, operation, state } of ledger.rows('outbox').values()) {
      if (state === 'sending' || !('conversationId' in operation)) continue;
      if (operation.conversationId !== conversationId) continue;
      edit.remove('outbox', id);
      removeChips(ledger, edit, chipsOfEntry(ledger, id));
    }
  }

  /** False if the entry is gone, or on its way. It must be stored, or another tab could send it. */
  #withEntry(entryId: string, decide: (edit: Edit, entry: OutboxRecord) => void): Promise<boolean> {
    const { ledger } = this.deps;
    return ledger.change(
      (edit) => {
        const entry = ledger.rows('outbox').get(entryId);
        if (!entry || entry.state === 'sending') return false;
        decide(edit, entry);
        return true;
      },
      { mustStore: ledger.isStored('outbox', entryId) },
    );
  }
}

/** What the server would refuse for its form is refused here, while the user still has the text. */
function checked(input: Operation): Operation {
  const operation = parse(Operation, input);
  // Half the limit is left for the attachments that join a message later.
  const limit = LIMITS.messageBytes / 2;
  if (new TextEncoder().encode(JSON.stringify(operation)).length <= limit) return operation;
  throw new HoldallError('too-large', `That is over ${formatBytes(limit)}. Add it as a file.`);
}
