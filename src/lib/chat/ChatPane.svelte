<script lang="ts">
  import { onMount } from 'svelte';
  import { afterNavigate } from '$app/navigation';
  import DropZone from '$lib/attachments/DropZone.svelte';
  import NotifyOffer from '$lib/pwa/NotifyOffer.svelte';
  import ShareBanner from '$lib/pwa/ShareBanner.svelte';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import ApprovalCard from './ApprovalCard.svelte';
  import { useChat } from './chat.svelte';
  import Composer from './composer/Composer.svelte';
  import MessageList from './messages/MessageList.svelte';
  import OtherDrafts from './OtherDrafts.svelte';
  import SandboxWarning from './SandboxWarning.svelte';
  import Welcome from './Welcome.svelte';

  const session = useSession();
  const chat = useChat();
  const projects = useProjects();

  let composer: Composer;

  /** A question from an MCP client belongs to no conversation, so it shows in all of them. */
  const approvals = $derived(
    chat.approvals.value?.filter(({ conversationId }) => (conversationId ?? chat.id) === chat.id),
  );
  /** A project's chats do not show what was proposed in another project. */
  const proposals = $derived(
    chat.proposals.value?.filter(({ conversationId }) => {
      const origin = projects.idOf(conversationId);
      return !origin || !projects.currentId || origin === projects.currentId;
    }),
  );
  const awaited = $derived(awaitedEvent(session.view));
  const isNotCached = $derived(
    awaited && chat.listing?.isLocal === false && chat.transcript.turns.length === 0,
  );

  const isLoading = $derived(
    chat.id && !chat.isCaughtUp && !awaited && chat.turns.length + chat.unsent.length === 0,
  );

  function focus(): void {
    composer.focus();
  }

  onMount(focus);
  afterNavigate(focus);
</script>

<DropZone ondrop={(found) => composer.add(found)}>
  {#if chat.id && !chat.isGone}
    {#key chat.id}<MessageList />{/key}
  {:else}
    <Welcome />
  {/if}
  <div class="dock">
    <div class="notices">
      {#if chat.isGone}
        <Callout>That conversation is no longer here. A message starts a new one.</Callout>
      {:else if isNotCached}
        <Callout>
          Earlier messages are not on this device. They load when {awaited}.
        </Callout>
      {:else if isLoading}
        <p class="loading muted flex-row" role="status"><Spinner /> Loading this chat</p>
      {/if}
      {#if session.view.storageProblem}
        <Callout tone="warning">
          {session.view.storageProblem.message}. Keep the app open until everything is sent.
        </Callout>
      {/if}
      {#if projects.current?.problem}<Callout tone="warning">
          {projects.current.problem}.
        </Callout>{/if}
      {#if session.view.restoredAt}
        <Lazy load={() => import('./RestoreNotice.svelte')} />
      {/if}
      <SandboxWarning />
      {#if chat.activeRun && !awaited}<NotifyOffer />{/if}
      {#if !chat.id && !projects.currentId}<OtherDrafts />{/if}
      <ShareBanner draftId={chat.draftId} onpick={() => composer.pickFiles()} />
      <div class="approvals" aria-live="polite">
        {#each proposals ?? [] as proposal (proposal.id)}
          <Lazy load={() => import('./ProposalCard.svelte')} {proposal} onanswered={focus} />
        {/each}
        {#each approvals as approval (approval.id)}
          <ApprovalCard {approval} onanswered={focus} />
        {/each}
      </div>
    </div>
    <Composer bind:this={composer} />
  </div>
</DropZone>

<style>
  .dock {
    display: flex;
    flex-direction: column;
    width: min(var(--column), 100%);
    max-height: 85%;
    margin-inline: auto;
    padding: 0 var(--space-4) max(var(--space-4), env(safe-area-inset-bottom));
  }

  .loading {
    justify-content: center;
    gap: var(--space-2);
    /* Most chats are there before this would show. */
    transition: opacity 0s 0.4s;

    @starting-style {
      opacity: 0;
    }
  }

  .notices {
    overflow-y: auto;
  }

  .notices > :global(:not(.approvals)),
  .approvals > :global(*) {
    margin-bottom: var(--space-2);
  }

  @media (max-height: 500px) {
    .dock {
      max-height: 100%;
    }
  }

  @media (max-width: 767px) {
    .dock {
      padding: 0 var(--space-2) max(var(--space-2), env(safe-area-inset-bottom));
    }
  }
</style>
