<script lang="ts">
  import type { Token } from 'marked';
  import CodeBlock from '../CodeBlock.svelte';
  import Blocks from './Blocks.svelte';
  import Diagram from './Diagram.svelte';
  import Inline from './Inline.svelte';
  import type { WorkspaceLinks } from './links';
  import Table from './Table.svelte';
  import { CLOSED_DIAGRAM, known } from './tokens';

  let { tokens, links }: { tokens: Token[]; links?: WorkspaceLinks } = $props();
</script>

{#each known(tokens) as token, index (index)}
  {#if token.type === 'paragraph'}
    <p dir="auto"><Inline tokens={token.tokens} {links} /></p>
  {:else if token.type === 'heading'}
    <!-- One level down, as the page has its own first heading. -->
    <svelte:element
      this={`h${Math.min(token.depth + 1, 6)}`}
      class="heading"
      dir="auto"
      tabindex="-1"
    >
      <Inline tokens={token.tokens} {links} />
    </svelte:element>
  {:else if token.type === 'code' && CLOSED_DIAGRAM.test(token.raw)}
    <Diagram source={token.text} />
  {:else if token.type === 'code'}
    {const language = $derived(token.lang?.split(/\s/)[0])}
    <CodeBlock code={token.text} {language} caption={language} />
  {:else if token.type === 'list'}
    <svelte:element this={token.ordered ? 'ol' : 'ul'} {...{ start: token.start || undefined }}>
      {#each token.items as item, nth (nth)}
        <li class={{ task: item.task }}><Blocks tokens={item.tokens} {links} /></li>
      {/each}
    </svelte:element>
  {:else if token.type === 'blockquote'}
    <blockquote><Blocks tokens={token.tokens} {links} /></blockquote>
  {:else if token.type === 'table'}
    <Table table={token} {links} />
  {:else if token.type === 'hr'}
    <hr />
  {:else if token.type === 'html'}
    <p class="markup">{token.text.trimEnd()}</p>
  {:else if token.type !== 'space' && token.type !== 'def' && token.type !== 'footnote'}
    <Inline tokens={[token]} {links} />
  {/if}
{/each}

<style>
  .heading {
    font-size: 1em;
    font-weight: 600;
    line-height: 1.3;
    outline: none;
  }

  .heading:not(:first-child) {
    padding-top: 0.5em;
  }

  h2.heading {
    font-size: 1.3em;
  }

  h3.heading {
    font-size: 1.125em;
  }

  ul,
  ol {
    padding-inline-start: 1.5em;
  }

  li {
    margin-block: 0.25em;
  }

  li::marker {
    color: var(--text-muted);
  }

  .task {
    list-style: none;
  }

  blockquote {
    margin-inline: 0;
    padding-inline-start: 1em;
    border-inline-start: 2px solid var(--border-strong);
    color: var(--text-muted);
  }

  hr {
    border: 0;
    border-top: 1px solid var(--border);
  }

  .markup {
    white-space: pre-wrap;
  }
</style>
