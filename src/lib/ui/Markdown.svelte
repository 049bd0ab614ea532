<!--
  @component Untrusted Markdown (S4). Elements are built from the lexer's tokens and no HTML is ever
  parsed into the page, so markup stays text, and pictures from outside the workspace are links.
-->
<script lang="ts">
  import type { Place } from '#protocol/place';
  import { goToAnchor } from './markdown/anchors';
  import Blocks from './markdown/Blocks.svelte';
  import Footnotes from './markdown/Footnotes.svelte';
  import type { WorkspaceLinks } from './markdown/links';
  import { createLexer } from './markdown/tokens';

  interface Props {
    text: string;
    links?: WorkspaceLinks;
    /** A single newline breaks the line, as in a chat. */
    breaks?: boolean;
    place?: Place;
  }

  let { text, links, breaks = false, place }: Props = $props();
  const lex = createLexer();
</script>

<div
  class="markdown wraps"
  {@attach (root) => void (place?.anchor && goToAnchor(root, place.anchor))}
>
  <!-- Nesting deep enough to overflow the stack still shows, as it was written. -->
  <svelte:boundary>
    {const lexed = $derived(lex(text, breaks))}
    <Blocks tokens={lexed.tokens} {links} />
    {#if lexed.footnotes.length > 0}<Footnotes notes={lexed.footnotes} {links} />{/if}
    {#snippet failed()}<p class="plain">{text}</p>{/snippet}
  </svelte:boundary>
</div>

<style>
  .markdown {
    min-width: 0;
    line-height: 1.65;
  }

  .plain {
    white-space: pre-wrap;
  }

  .markdown > :global(*),
  .markdown :global(:is(blockquote, li) > :is(p, div)) {
    margin-block: 0.75em;
  }

  .markdown > :global(:first-child) {
    margin-top: 0;
  }

  .markdown > :global(:last-child) {
    margin-bottom: 0;
  }
</style>
