<!-- @component Why a run stopped short of an answer, and the way on. -->
<script lang="ts">
  import type { RunEnding } from '#protocol/chat-events';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { useChat } from '../chat.svelte';
  import type { Turn } from '../transcript';
  import RetryWith from './RetryWith.svelte';

  interface Props {
    ending: RunEnding;
    /** Only a branch's last run can be taken up again. */
    canResume: boolean;
    isDirect: boolean;
    /** A finished answer to the same message, on the branch beside this one. */
    earlier?: Turn;
  }

  let { ending, canResume, isDirect, earlier }: Props = $props();
  const settings = useSettings();
  const chat = useChat();

  const lacksModel = $derived(ending.outcome === 'no-model');
  const { connections, current } = $derived(chat.models);
  const explanation = $derived.by(() => {
    if (lacksModel && !canResume) return 'No model answered this message.';
    if (lacksModel && current) return `Your message is kept, and ${current.model} can answer now.`;
    if ('problem' in ending) return ending.problem.message;
    if (ending.outcome === 'steered') return 'Paused to read your message.';
    return ending.outcome === 'stopped' ? 'Stopped.' : 'Interrupted: the server stopped midway.';
  });
  const disabled = $derived(chat.guards.resume.isBusy);
  const hasFailed = $derived(ending.outcome === 'failed');
</script>

{#if canResume}
  <Callout tone={hasFailed ? 'danger' : lacksModel ? 'accent' : 'neutral'}>
    {explanation}
    {#snippet actions()}
      {#if earlier}
        <Button size="sm" onclick={() => chat.showBranch(earlier)}>Show the earlier answer</Button>
      {/if}
      {#if lacksModel && !connections?.length}
        <Button size="sm" variant="primary" onclick={() => settings.open('model')}>
          Connect a model
        </Button>
      {:else if 'problem' in ending && ['model-failed', 'spending-limit'].includes(ending.problem.code)}
        <Button size="sm" onclick={() => settings.open('model')}>Model settings</Button>
      {/if}
      {#if hasFailed || lacksModel || isDirect}
        {#if isDirect || current || !connections}
          <Button size="sm" {disabled} onclick={() => chat.control('retry')}>Retry</Button>
        {/if}
        {#if !isDirect}<RetryWith />{/if}
      {:else}
        <Button size="sm" {disabled} onclick={() => chat.control('continue')}>Continue</Button>
      {/if}
    {/snippet}
  </Callout>
{:else}
  <p class="muted wraps small">{explanation}</p>
{/if}
