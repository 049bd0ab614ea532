import { createContext, untrack } from 'svelte';
import { goto } from '$app/navigation';
import { page } from '$app/state';
import type { Approval } from '#protocol/approvals';
import { refOf } from '#protocol/attachments';
import { eventOf } from '#protocol/chat-events';
import type { Unsubscribe } from '#protocol/emitter';
import type { Proposal } from '#protocol/proposals';
import { newId } from '#protocol/schema';
import type { Query } from '#protocol/search/query';
import { api } from '$lib/session/api';
import { useProjects } from '$lib/session/projects.svelte';
import { Remote } from '$lib/session/remote.svelte';
import { useSession } from '$lib/session/session.svelte';
import { conversationIdIn, conversationUrl, newChatUrl } from '$lib/session/urls';
import { asideDraftId, editDraftId, newChatDraftId } from '$lib/store/drafts';
import type { OutgoingMessage } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';
import { useWorkspace } from '$lib/workspace/context.svelte';
import { ClickGuard } from './click-guard.svelte';
import { listConversations, unsentMessages } from './conversation-list';
import { Draft } from './draft.svelte';
import { Edits } from './edits.svelte';
import { ModelChoice } from './model-choice.svelte';
import {
  activeRun,
  advance,
  branchThrough,
  EMPTY_TRANSCRIPT,
  holdsMessage,
  latestRun,
  type Message,
  type Turn,
} from './transcript';

/** How long the rest of a log is waited for, before the part that has come is shown. */
const NEXT_BATCH_MS = 300;

/** A search hit that the chat is to scroll to. */
export interface Sought {
  conversationId: string;
  messageId: string;
  runId?: string;
  query: Query;
}

/** The conversation on screen, and what the user can do in it. */
export class Chat {
  readonly #session = useSession();
  readonly #projects = useProjects();
  readonly #workspace = useWorkspace();
  readonly draft = new Draft(this.#session.store);
  readonly edits = new Edits(this.#session.store);
  readonly models: ModelChoice = new ModelChoice(this);
  readonly guards = {
    approval: new ClickGuard(),
    stop: new ClickGuard(),
    resume: new ClickGuard(),
  };
  readonly approvals = new Remote<Approval[]>('/api/approvals', 'approvals');
  readonly proposals = new Remote<Proposal[]>('/api/proposals', 'approvals');

  /** Absent for a chat not yet started. It follows the address, and runs ahead of it on a send. */
  id = $derived(conversationIdIn(page.url));
  readonly draftId = $derived(this.id ?? newChatDraftId(this.#projects.currentId));
  draftsMoved = $state(0);
  readonly conversations = $derived(
    listConversations(this.#session.view).filter(({ id, quiet }) => !quiet || id === this.id),
  );
  readonly listing = $derived(this.conversations.find(({ id }) => id === this.id));
  /** Deleted on another device, or never there. */
  readonly isGone = $derived.by(() => {
    const { isListCurrent, goneConversations } = this.#session.view;
    return !!this.id && !this.listing && isListCurrent && goneConversations.includes(this.id);
  });

  transcript = $state.raw(EMPTY_TRANSCRIPT);
  #shownSeq = $state(0);
  /** The transcript holds all that the list says there is. */
  readonly isCaughtUp = $derived(!!this.listing && this.#shownSeq >= this.listing.lastSeq);
  sought = $state.raw<Sought>();
  /** The branch that the user went to. It shows until another run starts. */
  #chosen = $state.raw<{ turnId: string; latestRunId?: string }>();
  /** The branch on screen. */
  readonly turns = $derived.by(() => {
    const holds = this.#chosen?.latestRunId === latestRun(this.transcript)?.id;
    return branchThrough(this.transcript, holds ? this.#chosen?.turnId : undefined);
  });
  readonly #lastShownRun = $derived(this.turns.at(-1)?.runs.at(-1));
  readonly activeRun = $derived(this.isGone ? undefined : activeRun(this.transcript));
  /** A message for another branch has nothing to say to the active run. */
  readonly canSteer = $derived(
    this.activeRun ? this.activeRun === this.#lastShownRun : this.listing?.activity === 'running',
  );
  readonly unsent = $derived(
    unsentMessages(this.#session.view, this.id).filter(
      ({ id }) => !holdsMessage(this.transcript, id),
    ),
  );

  constructor() {
    $effect(() => {
      const { draftId } = this;
      untrack(() => void this.draft.open(draftId));
    });
    // A message that is cancelled, here or anywhere else in the app, returns to its draft.
    let waiting = 0;
    $effect(() => {
      const { length } = this.#session.view.outbox;
      if (length < waiting) untrack(() => void this.draft.refresh());
      waiting = length;
    });
    // After a restore the server's logs are not the ones that were shown.
    const restoredAt = $derived(this.#session.view.restoredAt);
    $effect.pre(() => {
      const { id } = this;
      void restoredAt;
      this.transcript = EMPTY_TRANSCRIPT;
      this.#shownSeq = 0;
      if (id) return untrack(() => this.#follow(id));
    });
  }

  /** Sends the draft with its chips. The composer empties only once the message is stored. */
  async send({ steers = true } = {}): Promise<void> {
    const { draftId } = this;
    const { text } = this.draft;
    const conversationId = this.id && !this.isGone ? this.id : newId();
    // Behind a message that still waits, it goes wherever that one does.
    const isNext = this.unsent.length + this.transcript.queue.length === 0;
    const afterRun = isNext ? this.#lastShownRun?.id : undefined;
    await this.#sendMessage({
      draftId,
      conversationId,
      text: text.trim(),
      afterRun,
      // Once the server has the chat, it knows the project, and whether that still exists.
      projectId: this.listing?.isLocal === false ? undefined : this.#projects.currentId,
      steer: (steers && this.canSteer) || undefined,
      viewing: this.#workspace.viewed,
    });
    if (draftId !== this.draftId) return;
    this.draft.consume(text, conversationId);
    if (conversationId === this.id) return;
    this.id = conversationId;
    await goto(conversationUrl(conversationId), { keepFocus: true });
  }

  /** Answers the question on screen, and leaves the composer's draft alone. */
  async answer(text: string): Promise<void> {
    const [conversationId, afterRun] = [this.id, this.#lastShownRun?.id];
    if (!conversationId || !afterRun) return;
    await this.#sendMessage({ draftId: editDraftId(afterRun), conversationId, text, afterRun });
  }

  /** Edit and resend. It has a draft of its own, so that the composer's is left alone. */
  async resend({ id, attachments }: Message, text: string): Promise<void> {
    if (!this.id) return;
    await this.#sendMessage({
      draftId: editDraftId(id),
      conversationId: this.id,
      text,
      replaces: id,
      attachments: attachments.map((sent) => ({
        ...refOf(sent),
        kind: sent.kind,
        size: sent.size,
      })),
    });
  }

  /** Takes a message out of the outbox and back into the composer. */
  async cancel(entryId: string): Promise<boolean> {
    const { commands, view } = this.#session;
    const operation = view.outbox.find(({ id }) => id === entryId)?.operation;
    const draftId = operation?.type === 'send-message' ? operation.conversationId : this.draftId;
    const endsConversation = this.#restsOnOneMessage(draftId);
    const projectId = this.#projects.idOf(draftId);
    const isCancelled = await commands.cancelEntry(entryId, draftId);
    if (!isCancelled) toast.show('Too late to cancel: the message is on its way');
    else if (endsConversation) await this.#returnToNewChat(draftId, projectId);
    return isCancelled;
  }

  /** A message that was nothing but its failed files is dropped. */
  async sendWithoutFailed(entryId: string): Promise<void> {
    const { commands } = this.#session;
    const { draftId } = this;
    const endsConversation = this.#restsOnOneMessage(draftId);
    const projectId = this.#projects.currentId;
    if ((await commands.sendWithoutFailed(entryId)) !== 'dropped') return;
    toast.show('Nothing was left to send');
    if (endsConversation) await this.#returnToNewChat(draftId, projectId);
  }

  /** Makes a draft the new chat's. What that held is about something else, and is set aside. */
  async takeUpDraft(draftId: string, projectId?: string): Promise<void> {
    const { commands } = this.#session;
    await commands.moveDraft(newChatDraftId(projectId), asideDraftId());
    await commands.moveDraft(draftId, newChatDraftId(projectId), projectId);
    if (!this.id) await this.draft.refresh();
    this.draftsMoved++;
  }

  /** Takes a queued follow-up back from the server and into the composer. */
  async withdraw({ id, text, attachments }: Message): Promise<void> {
    const { draftId } = this;
    await api(`/api/conversations/${this.id}/queue/${id}`, { method: 'DELETE' });
    await this.draft.append(draftId, text);
    for (const attachment of attachments) await this.#session.commands.attach(draftId, attachment);
  }

  /** Stops the active run, or takes up the last one on screen. */
  control(action: 'stop' | 'continue' | 'retry'): void {
    const isStop = action === 'stop';
    const run = isStop ? latestRun(this.transcript) : this.#lastShownRun;
    if (!run) return;
    const url = `/api/conversations/${this.id}/${action}?run=${run.id}`;
    const post = (connectionId?: string): Promise<void> =>
      api(connectionId ? `${url}&connection=${connectionId}` : url, { method: 'POST' });
    this.guards[isStop ? 'stop' : 'resume']
      .run(() => (isStop ? post() : this.models.carry(post)))
      .catch(toast.error);
  }

  showBranch({ id }: Turn): void {
    this.#chosen = { turnId: id, latestRunId: latestRun(this.transcript)?.id };
  }

  /** Goes to the branch that holds a message, and with `runId` to that answer to it. */
  showMessage(messageId: string, runId?: string): Turn | undefined {
    const isIt = ({ message, runs }: Turn): boolean =>
      message.id === messageId && (!runId || runs.some(({ id }) => id === runId));
    const turn = this.transcript.turns.findLast(isIt);
    if (turn && !this.turns.some(isIt)) this.showBranch(turn);
    return this.turns.find(isIt);
  }

  #sendMessage(message: OutgoingMessage): Promise<void> {
    const { commands } = this.#session;
    return this.models.carry((connectionId) => commands.sendMessage({ ...message, connectionId }));
  }

  #restsOnOneMessage(conversationId: string): boolean {
    const listed = this.conversations.find(({ id }) => id === conversationId);
    return !!listed?.isLocal && listed.unsent === 1;
  }

  async #returnToNewChat(draftId: string, projectId?: string): Promise<void> {
    await this.takeUpDraft(draftId, projectId);
    if (draftId === this.id) await goto(newChatUrl(projectId), { replaceState: true });
  }

  /** A long log comes in batches. Drawing each would build a screenful only to throw it away. */
  #follow(id: string): Unsubscribe {
    let latest = EMPTY_TRANSCRIPT;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isCached = true;
    let seq = 0;
    const show = (): void => {
      this.transcript = latest;
      this.#shownSeq = seq;
    };
    const stop = this.#session.sync.follow(id, (entries) => {
      latest = entries
        .map((entry) => ({ at: entry.at, ...eventOf(entry) }))
        .reduce(advance, latest);
      seq = Math.max(seq, entries.at(-1)?.seq ?? 0);
      const known = this.#session.view.conversations.find((other) => other.id === id);
      const isBehind = (entries.at(-1)?.seq ?? 0) < (known?.lastSeq ?? 0);
      clearTimeout(timer);
      if (isBehind && !isCached) timer = setTimeout(show, NEXT_BATCH_MS);
      else show();
      isCached = false;
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }
}

export const [useChat, provideChat] = createContext<Chat>();
