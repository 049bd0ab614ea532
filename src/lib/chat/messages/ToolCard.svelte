<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { useChat } from '../chat.svelte';
  import type { Call } from '../run';
  import { displayOf } from './call-display';

  interface Props {
    call: Call;
    isRunning: boolean;
    /** The user ran it with `!`, so its output is the answer and its input is on screen already. */
    isDirect: boolean;
  }

  let { call, isRunning, isDirect }: Props = $props();
  const chat = useChat();

  const display = $derived(displayOf(call));
  const output = $derived(call.result?.text ?? call.output);
  const phase = $derived.by(() => {
    if (call.result) return call.result.isError ? 'failed' : 'done';
    if (chat.approvals.value?.some(({ callId }) => callId === call.callId)) return 'asking';
    return isRunning ? 'running' : 'waiting';
  });

  let chosen = $state<boolean>();
  const isOpen = $derived(chosen ?? (isDirect || call.output !== ''));
</script>

<div class="card" data-testid="tool-card" data-state={phase}>
  <button type="button" aria-expanded={isOpen} onclick={() => (chosen = !isOpen)}>
    <display.icon size={15} strokeWidth={1.75} />
    <span class="name truncate">{call.name}</span>
    <code class="truncate">{display.subject}</code>
    {#if phase === 'running'}
      <Spinner size={14} label="Running" />
    {:else if phase === 'done'}
      <Check size={14} role="img" aria-label="Done" />
    {:else}
      <span class={['phase', phase]}>
        {{ failed: 'Failed', asking: 'Needs approval', waiting: 'Waiting' }[phase]}
      </span>
    {/if}
    <span class="chevron"><ChevronRight size={14} /></span>
  </button>
  {#if isOpen}
    {#if !isDirect}
      <CodeBlock flush caption="Input" code={display.code} language={display.language} />
    {/if}
    {#if output}
      <CodeBlock flush caption="Output" code={output} followsEnd={!call.result} />
    {/if}
  {/if}
</div>

<style>
  .card {
    --code-height: 18rem;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    font-size: var(--text-sm);
  }

  button {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    width: 100%;
    min-height: max(36px, var(--control));
    padding-inline: var(--space-3) 10px;
    border-radius: 11px;
    outline-offset: -2px;
    color: var(--text-muted);
    text-align: start;
  }

  .name {
    flex: none;
    max-width: 50%;
    color: var(--text);
    font-weight: 500;
  }

  code {
    flex: 1;
    font-size: var(--text-xs);
  }

  .phase {
    flex: none;
    font-size: var(--text-xs);
  }

  .failed {
    color: var(--danger);
  }

  .asking {
    color: var(--warning);
  }

  .chevron {
    display: flex;
    transition: rotate var(--ease);
  }

  [aria-expanded='true'] .chevron {
    rotate: 90deg;
  }

  @media (hover: hover) {
    .card:has(> button:hover) {
      border-color: var(--border-strong);
    }
  }
</style>
