<!-- @component Offers notifications once, when a job turns out to take a while. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { systemClock } from '#protocol/clock';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { installer } from './installer.svelte';
  import { notifier } from './notifier.svelte';

  const LONG_JOB_MS = 10_000;

  let isLong = $state(false);
  const mustInstall = $derived(installer.state === 'ios' && isSecureContext);

  onMount(() => systemClock.after(LONG_JOB_MS, () => (isLong = true)));
</script>

{#if isLong && notifier.mayOffer && (mustInstall || notifier.state === 'off')}
  <Callout>
    This goes on if you close Holdall.
    {#if mustInstall}
      iOS notifies only installed apps: tap Share, then Add to Home Screen.
    {/if}
    {#snippet actions()}
      {#if !mustInstall}
        <Button size="sm" onclick={() => notifier.choose('on')}>Notify me when it is done</Button>
      {/if}
      <Button size="sm" variant="ghost" onclick={() => notifier.choose('off')}>No thanks</Button>
    {/snippet}
  </Callout>
{/if}
