<script lang="ts">
  import Circle from '@lucide/svelte/icons/circle';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import type { Plan } from '#protocol/chat-events';
  import Spinner from '$lib/ui/Spinner.svelte';

  let { plan, isLive }: { plan: Plan; isLive: boolean } = $props();
  const { steps, done } = $derived(plan);
</script>

<div role="group" aria-label="Plan">
  <p class="muted tiny">Plan · {done} of {steps.length} done</p>
  <ol>
    {#each steps as step, at (at)}
      {const isCurrent = $derived(isLive && at === done)}
      <li class={['wraps', { muted: !isCurrent }]} aria-current={isCurrent ? 'step' : undefined}>
        <span class="mark flex-row">
          {#if at < done}
            <CircleCheck size={15} color="var(--success)" role="img" aria-label="Done" />
          {:else if isCurrent}
            <Spinner size={15} label="Now" />
          {:else}
            <Circle size={15} />
          {/if}
        </span>
        {step}
      </li>
    {/each}
  </ol>
</div>

<style>
  div {
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    font-size: var(--text-md);
  }

  ol {
    margin: 0;
    padding: 0;
  }

  li {
    display: flex;
    gap: var(--space-2);
    padding-block: 2px;
  }

  .mark {
    flex: none;
    height: 1lh;
  }
</style>
