<script lang="ts">
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw';
  import { commandOf } from '#protocol/chat-events';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useChat } from '../chat.svelte';
  import { textOf } from '../run';
  import type { Turn } from '../transcript';
  import Ending from './Ending.svelte';
  import RunParts from './RunParts.svelte';
  import { describeTokenUse } from './token-use';
  import UserMessage from './UserMessage.svelte';

  let { turn, isLast = false }: { turn: Turn; isLast?: boolean } = $props();
  const chat = useChat();

  const message = $derived(turn.message);
  const isDirect = $derived(commandOf(message.text) !== undefined);
  const ending = $derived(turn.runs.at(-1)?.ending);
  const text = $derived(textOf(turn.runs));
</script>

<UserMessage {message} />
<article
  aria-label="Agent"
  aria-busy={!ending}
  data-testid="message"
  data-role="assistant"
  data-state={ending?.outcome ?? 'running'}
>
  {#each turn.runs as run (run.id)}<RunParts {run} {isDirect} />{/each}
  {#if ending && ending.outcome !== 'done'}<Ending {ending} canResume={isLast} {isDirect} />{/if}
  {#if ending && (text || ending.outcome === 'done')}
    <footer class={{ quiet: !isLast }}>
      {#if text}<CopyButton {text} label="Copy reply" />{/if}
      {#if isLast && ending.outcome === 'done'}
        <IconButton
          size="sm"
          icon={RotateCcw}
          label="Retry"
          onclick={() => chat.control('retry')}
        />
      {/if}
      <span class="muted">{describeTokenUse(turn.runs)}</span>
    </footer>
  {/if}
</article>

<style>
  article {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
    padding-block: var(--space-1) var(--space-4);
    font-size: var(--text-reading);
  }

  footer {
    display: flex;
    align-items: center;
    margin: calc(-1 * var(--space-1)) 0 0 calc((15px - var(--control-sm)) / 2);
    font-size: var(--text-xs);
  }

  span {
    margin-left: var(--space-2);
  }

  @media (hover: hover) {
    article:not(:hover, :focus-within) .quiet {
      opacity: 0;
    }
  }
</style>
