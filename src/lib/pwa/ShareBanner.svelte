<!-- @component What the composer has to say about things that came from outside the app. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte';
  import PlainHttpNotice from './PlainHttpNotice.svelte';
  import InboxNotice from './share/InboxNotice.svelte';
  import ShareNotice from './share/ShareNotice.svelte';

  interface Props {
    draftId: string;
    /** Opens the file picker. */
    onpick: () => void;
  }

  let { draftId, onpick }: Props = $props();

  const SEEN_KEY = 'holdall.plain-http-seen';
  let plainHttpSeen = $state(localStorage.getItem(SEEN_KEY) !== null);

  function acknowledge(): void {
    plainHttpSeen = true;
    localStorage.setItem(SEEN_KEY, 'yes');
  }
</script>

<div class="stack">
  {#if !plainHttpSeen}
    <PlainHttpNotice>
      {#snippet actions()}<Button size="sm" onclick={acknowledge}>Got it</Button>{/snippet}
    </PlainHttpNotice>
  {/if}
  <InboxNotice {draftId} />
  {#key draftId}<ShareNotice {draftId} {onpick} />{/key}
</div>

<style>
  div:not(:has(> :global(*))) {
    display: none;
  }
</style>
