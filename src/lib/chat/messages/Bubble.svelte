<!-- @component The frame of something the user said: files above, text, then a status and actions. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { commandOf } from '#protocol/chat-events';
  import { splitQuotes } from '#protocol/quotes';
  import Quotes from '../Quotes.svelte';

  interface Props {
    text: string;
    state: 'sent' | 'queued' | 'pending';
    files: Snippet;
    children: Snippet;
  }

  let { text, state, files, children }: Props = $props();
  const { quotes, typed } = $derived(splitQuotes(text));
</script>

<article class={state} aria-label="You" data-testid="message" data-role="user" data-state={state}>
  <div class="files flex-row">{@render files()}</div>
  <Quotes {quotes} />
  {#if typed}
    <p class={['wraps', { command: commandOf(text) !== undefined }]} dir="auto">{typed}</p>
  {/if}
  <footer class="flex-row small muted">{@render children()}</footer>
</article>

<style>
  article {
    display: flex;
    flex-direction: column;
    align-items: flex-end;
    gap: var(--space-1);
  }

  .files {
    --card-width: 22rem;
    flex-wrap: wrap;
    justify-content: flex-end;
    gap: 6px;
    max-width: 100%;
    margin-bottom: 2px;
  }

  p {
    max-width: 85%;
    padding: 9px 15px;
    border: 1px solid transparent;
    border-radius: 18px;
    background: var(--bg-hover);
    font-size: var(--text-reading);
    white-space: pre-wrap;
  }

  .command {
    font-family: var(--font-mono);
    font-size: var(--text-md);
  }

  :not(.sent) > p {
    border: 1px dashed var(--border-strong);
    background: none;
  }

  footer {
    gap: var(--space-1);
  }

  @media (hover: hover) {
    .sent:not(:hover, :focus-within) footer > :global(button) {
      opacity: 0;
    }
  }
</style>
