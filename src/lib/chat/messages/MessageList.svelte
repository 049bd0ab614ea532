<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import { untrack } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { EndFollower } from '$lib/ui/end-follower.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat, type Sought } from '../chat.svelte';
  import type { Turn } from '../transcript';
  import PendingMessage from './PendingMessage.svelte';
  import QueuedMessage from './QueuedMessage.svelte';
  import TurnView from './TurnView.svelte';

  /** These stay in the page, for find-in-page and screen readers. Older ones exist only in view. */
  const RECENT_TURNS = 20;
  const TYPICAL_TURN_PX = 220;

  const session = useSession();
  const chat = useChat();
  const follower = new EndFollower();
  let scroller = $state<HTMLElement>();
  let virtualList = $state<VirtualizerHandle>();

  const turns = $derived(chat.turns);
  const older = $derived(turns.slice(0, -RECENT_TURNS));
  const recent = $derived(turns.slice(-RECENT_TURNS));
  const unsentCount = $derived(chat.unsent.length);

  let announcement = $state('');
  let wasRunning = false;

  $effect(() => {
    const isRunning = !!chat.activeRun;
    if (isRunning) announcement = 'The agent is working';
    else if (wasRunning) announcement = 'The agent has finished';
    wasRunning = isRunning;
  });

  $effect(() => {
    if (unsentCount > 0) follower.follow();
  });

  $effect(() => {
    const { sought } = chat;
    const isReady = chat.isCaughtUp || (!session.isOnline && turns.length > 0);
    if (!sought || sought.conversationId !== chat.id || !isReady) return;
    chat.sought = undefined;
    untrack(() => goTo(sought).catch(toast.error));
  });

  async function goTo({ messageId, runId, query }: Sought): Promise<void> {
    const turn = chat.showMessage(messageId, runId);
    const { showMatch } = await import('./show-match');
    if (!turn || !scroller) return;
    follower.pause();
    if (older.includes(turn)) virtualList?.scrollToIndex(older.indexOf(turn));
    await showMatch(scroller, { turnId: turn.id, isInAnswer: !!runId, query });
  }

  /** A turn's versions share their place, so ‹ and › keep the focus as they change it. */
  function placeOf(turn: Turn): string {
    return turn.follows ?? '';
  }

  /** Unfolding a card or going to another version is reading it, so the chat must not scroll it away. */
  function holdStillForCard({ target }: MouseEvent): void {
    const reading = '[aria-expanded="false"], [aria-label="Versions"]';
    if (target instanceof Element && target.closest(reading)) follower.pause();
  }

  /** The browser would glide there, and stop short as the turns on the way were measured. */
  function jumpToEitherEnd(event: KeyboardEvent): void {
    if (event.target !== scroller || (event.key !== 'Home' && event.key !== 'End')) return;
    event.preventDefault();
    if (event.key === 'End') return follower.follow();
    follower.pause();
    scroller.scrollTop = 0;
  }
</script>

<div class="frame">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (a keyboard must be able to scroll it) -->
  <section
    bind:this={scroller}
    aria-label="Messages"
    tabindex="0"
    onkeydown={jumpToEitherEnd}
    onclickcapture={holdStillForCard}
    {@attach follower.attach}
  >
    <div class="column">
      {#if scroller && older.length > 0}
        <Virtualizer
          bind:this={virtualList}
          data={older}
          getKey={placeOf}
          scrollRef={scroller}
          itemSize={TYPICAL_TURN_PX}
          bufferSize={600}
        >
          {#snippet children(turn)}<TurnView {turn} />{/snippet}
        </Virtualizer>
      {/if}
      {#each recent as turn (placeOf(turn))}
        <TurnView {turn} isLast={turn === turns.at(-1)} />
      {/each}
      {#each chat.transcript.queue as message (message.id)}<QueuedMessage {message} />{/each}
      {#each chat.unsent as message (message.id)}<PendingMessage {message} />{/each}
    </div>
  </section>
  {#if !follower.isFollowing}
    <div class="jump">
      <IconButton
        variant="secondary"
        icon={ArrowDown}
        label="Go to the latest message"
        onclick={() => follower.follow()}
      />
    </div>
  {/if}
  <p class="visually-hidden" role="status">{announcement}</p>
</div>

<style>
  .frame {
    position: relative;
    flex: 1;
    min-height: 0;
  }

  section {
    position: relative;
    height: 100%;
    overflow: hidden auto;
    outline-offset: -2px;
    /* The virtual list makes up for changing heights itself. */
    overflow-anchor: none;
    scrollbar-gutter: stable both-edges;
    mask-image: linear-gradient(transparent, black 12px calc(100% - 12px), transparent);
  }

  section :global(::highlight(search-match)) {
    background: var(--warning-soft);
    color: var(--warning);
  }

  .column {
    max-width: var(--column);
    margin-inline: auto;
    padding: var(--space-4);
  }

  .jump {
    --radius-md: 50%;
    position: absolute;
    bottom: var(--space-3);
    left: 50%;
    display: flex;
    border-radius: 50%;
    box-shadow: var(--shadow-sm);
    translate: -50%;
  }
</style>
