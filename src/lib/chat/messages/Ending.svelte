<!-- @component Why a run stopped short of an answer, and the way on. -->
<script lang="ts">
  import type { RunEnding } from '#protocol/chat-events';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { useChat } from '../chat.svelte';

  interface Props {
    ending: RunEnding;
    /** Only the conversation's last run can be taken up again. */
    canResume: boolean;
    isDirect: boolean;
  }

  let { ending, canResume, isDirect }: Props = $props();
  const settings = useSettings();
  const chat = useChat();

  const explanation = $derived.by(() => {
    if ('problem' in ending) return ending.problem.message;
    return ending.outcome === 'stopped' ? 'Stopped.' : 'Interrupted: the server stopped midway.';
  });
  const hasFailed = $derived(ending.outcome === 'failed');
  const lacksModel = $derived(ending.outcome === 'no-model');
</script>

{#if canResume}
  <Callout tone={hasFailed ? 'danger' : lacksModel ? 'accent' : 'neutral'}>
    {explanation}
    {#snippet actions()}
      {#if lacksModel}
        <Button size="sm" variant="primary" onclick={() => settings.open('model')}>
          Connect a model
        </Button>
      {/if}
      {#if hasFailed || lacksModel || isDirect}
        <Button size="sm" onclick={() => chat.control('retry')}>Retry</Button>
      {:else}
        <Button size="sm" onclick={() => chat.control('continue')}>Continue</Button>
      {/if}
    {/snippet}
  </Callout>
{:else}
  <p class="muted">{explanation}</p>
{/if}

<style>
  p {
    font-size: var(--text-sm);
    overflow-wrap: anywhere;
  }
</style>
