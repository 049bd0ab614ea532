<script lang="ts">
  import type { DiffHunk } from '#protocol/history';
  import Paged from './Paged.svelte';
  import { blocksOf, linesOf } from './redline';

  let { hunks }: { hunks: DiffHunk[] } = $props();

  const TAGS: Record<string, string> = { '+': 'ins', '-': 'del', '@': 'small' };
</script>

<Paged items={blocksOf(hunks)} size={500}>
  {#snippet children(block)}
    {#each linesOf(block) as { sign, spans }, index (index)}
      <svelte:element this={TAGS[sign] ?? 'span'} class="line wraps">
        {#each spans as { text, tag }, nth (nth)}{#if tag}<mark>
              {text}
            </mark>{:else}{text}{/if}{/each}
      </svelte:element>
    {/each}
  {/snippet}
</Paged>

<style>
  mark {
    background: color-mix(in srgb, var(--tone) 22%, transparent);
    color: inherit;
  }

  .line {
    position: relative;
    display: block;
    min-height: 1lh;
    padding: 0 var(--space-3) 0 36px;
    font: var(--text-xs) / 1.7 var(--font-mono);
    text-decoration: none;
    white-space: pre-wrap;
    tab-size: 4;
  }

  .line::before {
    content: var(--sign, none);
    position: absolute;
    left: var(--space-4);
    color: var(--tone);
  }

  ins.line {
    --tone: var(--success);
    --sign: '+';
    background: var(--success-soft);
  }

  del.line {
    --tone: var(--danger);
    --sign: '−';
    background: var(--danger-soft);
  }

  small.line {
    background: var(--bg-subtle);
    color: var(--text-muted);
  }
</style>
