<!-- @component Ties the browser's app features to what the sync worker is doing. It draws nothing. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { on } from 'svelte/events';
  import { goto } from '$app/navigation';
  import type { Conversation } from '#protocol/conversations';
  import { useIntake } from '$lib/attachments/intake.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import { hasSendableWork, needsThisTab } from '$lib/sync/view-queries';
  import { requestBackgroundDrain } from './background-sync';
  import { installer } from './installer.svelte';
  import { notifier } from './notifier.svelte';
  import { runNews } from './run-news';
  import UpdatePrompt from './UpdatePrompt.svelte';
  import { keepAwake } from './wake-lock';

  const session = useSession();
  const intake = useIntake();
  let visibility = $state<DocumentVisibilityState>('visible');

  const hasWork = $derived(hasSendableWork(session.view));
  const mustStay = $derived(intake.isBusy || needsThisTab(session.view));
  const isUploading = $derived(session.view.chips.some((chip) => chip.state === 'uploading'));
  const isInUse = $derived(session.isOnline || session.view.chips.length > 0);

  onMount(() => installer.listen());

  onMount(() => {
    if (!('serviceWorker' in navigator)) return;
    return on(navigator.serviceWorker, 'message', (event) => {
      const { data } = event as MessageEvent;
      if (data?.type === 'open') void goto(data.url);
    });
  });

  // Firefox asks the user, so not before there is something to keep.
  $effect(() => {
    if (isInUse) void navigator.storage?.persist();
  });

  // The browser takes the lock back whenever the page is hidden.
  $effect(() => {
    if (isUploading && session.isOnline && visibility === 'visible') return keepAwake();
  });

  // Only meanwhile: a page with this listener is kept out of the back-forward cache.
  $effect(() => {
    if (mustStay) return on(window, 'beforeunload', (event) => event.preventDefault());
  });

  // A page that is in front and online does the sending itself.
  $effect(() => {
    if (hasWork && (visibility === 'hidden' || !session.isOnline)) void requestBackgroundDrain();
  });

  // Not an effect: those may fold the start and the end of a short run into one change.
  onMount(() => {
    let before: Conversation[] = session.view.conversations;
    return session.sync.changed.on(({ conversations }) => {
      const news = document.hidden ? runNews(before, conversations) : [];
      for (const { conversation, text } of news) {
        void notifier.show(conversation.title, text, conversationUrl(conversation.id));
      }
      before = conversations;
    });
  });
</script>

<svelte:document bind:visibilityState={visibility} />

<UpdatePrompt isVisible={visibility === 'visible'} {mustStay} />
