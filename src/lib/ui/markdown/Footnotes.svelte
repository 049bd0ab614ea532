<script lang="ts">
  import { goToAnchor } from './anchors';
  import Blocks from './Blocks.svelte';
  import type { Footnote } from './footnote-syntax';
  import type { WorkspaceLinks } from './links';

  let { notes, links }: { notes: Footnote[]; links?: WorkspaceLinks } = $props();
</script>

<ol class="muted" aria-label="Footnotes">
  {#each notes as { tokens, number }, index (index)}
    <li tabindex="-1" data-anchor="fn-{index + 1}">
      <Blocks {tokens} {links} />
      {#if number}
        <button
          type="button"
          aria-label="Back to mark {number}"
          data-no-copy
          onclick={({ currentTarget }) => goToAnchor(currentTarget, `fnref-${number}`)}
        >
          ↑
        </button>
      {/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    padding-block-start: 0.75em;
    padding-inline-start: 1.5em;
    border-top: 1px solid var(--border);
    font-size: 0.875em;
  }

  li > :global(p:last-of-type) {
    display: inline;
  }

  button {
    padding-inline: 0.4em;
    color: var(--accent);
  }
</style>
