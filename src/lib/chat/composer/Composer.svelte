<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Clock from '@lucide/svelte/icons/clock';
  import Square from '@lucide/svelte/icons/square';
  import { commandOf } from '#protocol/chat-events';
  import { formatCount } from '#protocol/format';
  import { LIMITS } from '#protocol/limits';
  import Chip from '$lib/attachments/Chip.svelte';
  import { useIntake } from '$lib/attachments/intake.svelte';
  import { foundInTransfer, pastesAsFiles, type Found } from '$lib/attachments/picking';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useSession } from '$lib/session/session.svelte';
  import { chipsInDraft } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { touch } from '$lib/ui/viewport';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import { useChat } from '../chat.svelte';
  import Quotes from '../Quotes.svelte';
  import AttachButtons from './AttachButtons.svelte';
  import { hasCommandKey } from './keys';
  import MessageField from './MessageField.svelte';
  import ModelPicker from './ModelPicker.svelte';

  /** More than this may not all be in view on a phone. */
  const CHIPS_IN_VIEW = 2;

  const session = useSession();
  const workspace = useWorkspace();
  const intake = useIntake();
  const chat = useChat();

  let field: MessageField;
  let attachButtons: AttachButtons;
  let isSending = $state(false);
  let isRecording = $state(false);

  const chips = $derived(chipsInDraft(session.view, chat.draftId));
  const { quotes } = $derived(chat.draft);
  const newestChipId = $derived(chips.at(-1)?.id);
  const excess = $derived(chat.draft.text.length - LIMITS.messageChars);
  const hasContent = $derived(chips.length > 0 || chat.draft.text.trim() !== '');
  const canQueue = $derived(
    hasContent && excess <= 0 && !isSending && !isRecording && !intake.isBusy,
  );
  const awaitsFiles = $derived(chips.some((chip) => chip.state !== 'done'));
  const awaitsServer = $derived(awaitedEvent(session.view) !== undefined);
  const hint = $derived.by(() => {
    if (excess > 0) return `${formatCount(excess, 'character')} too long: attach it as a file`;
    if (intake.isBusy) return 'Reading files…';
    return commandOf(chat.draft.text) === undefined ? '' : 'Runs as a shell command';
  });

  $effect(() =>
    workspace.asked.on(({ quote, picture }) => {
      chat.draft.quotes = [...chat.draft.quotes, quote];
      if (picture) add([{ path: picture.name, source: picture }]);
      // Once the sheet has let go of the focus. Here the keyboard is wanted.
      setTimeout(() => field.focus());
    }),
  );

  export function pickFiles(): void {
    attachButtons.pickFiles();
  }

  export function add(found: Found[] | Promise<Found[]>): void {
    void intake.add(found, { place: { in: 'draft', draftId: chat.draftId } });
    focus();
  }

  /** Never on a touch screen, where it would raise the keyboard unasked. */
  export function focus(): void {
    if (!touch.current) field.focus();
  }

  function addMemo(memo?: File): void {
    isRecording = false;
    if (memo) add([{ path: memo.name, source: memo }]);
  }

  async function send(steers = true): Promise<void> {
    if (!canQueue) return;
    isSending = true;
    focus();
    await chat.send({ steers }).catch(toast.error);
    isSending = false;
  }

  function sendByKey(event: KeyboardEvent): void {
    if (!awaitsFiles || hasCommandKey(event)) void send();
    else toast.show('Not every file has arrived yet', { detail: 'Ctrl+Enter sends when ready.' });
  }

  function stop(): void {
    chat.control('stop');
    focus();
  }

  function showNewest(list: HTMLElement): void {
    if (newestChipId) list.scrollTop = list.scrollHeight;
  }

  function paste(event: ClipboardEvent): void {
    const isForAnother =
      event.target instanceof Element &&
      event.target.closest('input, textarea:not(#composer), [contenteditable], [role="dialog"]');
    if (isForAnother || !pastesAsFiles(event.clipboardData)) return;
    event.preventDefault();
    add(foundInTransfer(event.clipboardData));
  }
</script>

<svelte:window onpastecapture={paste} onfocus={() => isSending || chat.draft.refresh()} />

<div class="composer">
  {#if chips.length > CHIPS_IN_VIEW}
    <p class="count muted tiny">{formatCount(chips.length, 'attachment')}</p>
  {/if}
  {#if chips.length > 0}
    <div class="chips" role="group" aria-label="Attachments" {@attach showNewest}>
      {#each chips as chip (chip.id)}
        <Chip {chip} onopen={(path) => workspace.show(path)} onremove={focus} />
      {/each}
    </div>
  {/if}
  {#if quotes.length > 0}
    <div class="chips" role="group" aria-label="Quotes">
      <Quotes {quotes} onremove={(index) => (chat.draft.quotes = quotes.toSpliced(index, 1))} />
    </div>
  {/if}
  {#if isRecording}
    <Lazy load={() => import('./Recorder.svelte')} onend={addMemo} />
  {/if}
  <MessageField bind:this={field} onsend={sendByKey} />
  <div class="controls flex-row">
    <AttachButtons bind:this={attachButtons} onpick={add} onrecord={() => (isRecording = true)} />
    <ModelPicker />
    <p class={['hint fill tiny', excess > 0 ? 'text-danger' : 'muted']} role="status">{hint}</p>
    <div class="actions">
      {#if awaitsFiles || (awaitsServer && hasContent)}
        <Button
          icon={Clock}
          disabled={!canQueue}
          data-testid="send-when-ready"
          onclick={() => send()}
        >
          Send when ready
        </Button>
      {/if}
      {#if chat.canSteer && hasContent}
        <Button disabled={!canQueue} data-testid="send-after" onclick={() => send(false)}>
          After this
        </Button>
      {/if}
      {#if chat.activeRun && !awaitsServer}
        <IconButton
          variant="secondary"
          icon={Square}
          label="Stop"
          disabled={chat.guards.stop.isBusy}
          data-testid="stop"
          onclick={stop}
        />
      {/if}
      <IconButton
        variant="primary"
        icon={ArrowUp}
        label="Send"
        disabled={!canQueue || awaitsFiles}
        data-testid="send"
        onclick={() => send()}
      />
    </div>
  </div>
</div>

<style>
  .composer {
    --card-width: 22rem;
    position: relative;
    flex: none;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-xl);
    background: var(--bg-raised);
    box-shadow: var(--shadow-sm);
    transition: border-color var(--ease);
  }

  .composer:has(:global(textarea:focus)) {
    border-color: color-mix(in srgb, var(--accent) 70%, var(--border));
  }

  .count {
    margin: var(--space-2) var(--space-4) calc(-1 * var(--space-1));
  }

  .chips {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    max-height: min(11.5rem, 22cqh);
    margin: var(--space-2) var(--space-2) 0;
    overflow-y: auto;
  }

  .controls {
    --radius-md: var(--radius-lg);
    flex-wrap: wrap;
    gap: var(--space-1);
    padding: var(--space-1) var(--space-2) var(--space-2);
  }

  .actions {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: inherit;
    margin-left: auto;
  }

  .controls :global(.lucide-square) {
    fill: currentColor;
    scale: 0.8;
  }

  .hint {
    line-height: 1.2;
  }

  .hint:not(:empty) {
    flex-basis: 6rem;
  }
</style>
