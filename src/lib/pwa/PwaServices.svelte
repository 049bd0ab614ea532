<!-- @component Ties the browser's app features to what the sync worker is doing. It draws nothing. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { on } from 'svelte/events';
  import { goto } from '$app/navigation';
  import { useIntake } from '$lib/attachments/intake.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { hasSendableWork, needsThisTab } from '$lib/sync/view-queries';
  import { requestBackgroundDrain } from './background-sync';
  import { showUnread } from './badge';
  import { installer } from './installer.svelte';
  import { notifier } from './notifier.svelte';
  import UpdatePrompt from './UpdatePrompt.svelte';
  import { keepAwake } from './wake-lock';

  const session = useSession();
  const intake = useIntake();
  let visibility = $state<DocumentVisibilityState>('visible');

  const { conversations, isListCurrent } = $derived(session.view);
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

  // A failure is tried again at the next connection.
  $effect(() => {
    if (session.isOnline) notifier.renew().catch(() => undefined);
  });

  $effect(() => {
    if (!isListCurrent) return;
    void showUnread(conversations.filter(({ unread }) => unread).length);
    if (!notifier.isOn || visibility !== 'visible') return;
    const settled = conversations.filter((each) => !each.unread && each.activity !== 'asking');
    void notifier.closeStale((tag) => settled.some(({ id }) => id === tag));
  });
</script>

<svelte:document bind:visibilityState={visibility} />

<UpdatePrompt isVisible={visibility === 'visible'} {mustStay} />
