<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Token } from 'marked';
  import { goToAnchor } from './anchors';
  import Inline from './Inline.svelte';
  import { linkTarget, type WorkspaceLinks } from './links';
  import Maths from './Maths.svelte';
  import { decodeEntities, known } from './tokens';

  let { tokens, links }: { tokens?: Token[]; links?: WorkspaceLinks } = $props();

  /** Splits prose around whatever looks like `folder/name`, `name.ext` or `name.ext:12`. */
  const PATH_LIKE =
    /((?<![\p{L}\p{N}_./-])[\p{L}\p{N}_-]+(?:[./][\p{L}\p{N}_-]+)+(?::\d+(?:[:–-]\d+)?|#(?:page|slide)=\d+)?)/u;
</script>

{#snippet mention(text: string)}
  {const target = $derived(links?.has && linkTarget(text, links.folder))}
  {#if target?.kind === 'workspace' && links?.has?.(target.path)}
    <button type="button" class="link" onclick={() => links.open(target.path, target.place)}>
      {text}
    </button>
  {:else}{text}{/if}
{/snippet}

{#snippet link(href: string, label: Snippet)}
  {const target = $derived(linkTarget(decodeEntities(href), links?.folder))}
  {#if target?.kind === 'web'}
    <a href={target.url} title={target.url} target="_blank" rel="external noopener noreferrer">
      {@render label()}
    </a>
  {:else if target?.kind === 'anchor'}
    <button
      type="button"
      class="link"
      onclick={({ currentTarget }) => goToAnchor(currentTarget, target.name)}
    >
      {@render label()}
    </button>
  {:else if target && links}
    <button type="button" class="link" onclick={() => links.open(target.path, target.place)}>
      {@render label()}
    </button>
  {:else}
    {@render label()}
  {/if}
{/snippet}

{#each known(tokens) as token, index (index)}
  {#if token.type === 'text' && token.tokens}
    <Inline tokens={token.tokens} {links} />
  {:else if token.type === 'text'}
    {#each decodeEntities(token.text).split(PATH_LIKE) as piece, nth (nth)}
      {#if nth % 2}{@render mention(piece)}{:else}{piece}{/if}
    {/each}
  {:else if token.type === 'strong' || token.type === 'em' || token.type === 'del'}
    <svelte:element this={token.type}><Inline tokens={token.tokens} {links} /></svelte:element>
  {:else if token.type === 'codespan'}
    <code class="span">{@render mention(token.text)}</code>
  {:else if token.type === 'link'}
    {#snippet label()}<Inline tokens={token.tokens} />{/snippet}
    {@render link(token.href, label)}
  {:else if token.type === 'image'}
    {const target = $derived(linkTarget(decodeEntities(token.href), links?.folder))}
    {#snippet label()}{token.text || token.href}{/snippet}
    {#if target?.kind === 'workspace' && links}
      {@render links.picture(target.path, token.text || target.path)}
    {:else}
      <!-- Showing it would fetch it, so it becomes a link (S4). -->
      {@render link(token.href, label)}
    {/if}
  {:else if token.type === 'script'}
    <svelte:element this={token.tag}><Inline tokens={token.tokens} {links} /></svelte:element>
  {:else if token.type === 'maths'}
    <Maths {token} />
  {:else if token.type === 'footnote-mark'}
    {const { number } = $derived(token)}
    <sup>
      <button
        type="button"
        class="mark"
        aria-label="Footnote {number}"
        data-anchor="fnref-{number}"
        onclick={({ currentTarget }) => goToAnchor(currentTarget, `fn-${number}`)}
      >
        {number}
      </button>
    </sup>
  {:else if token.type === 'br' || (token.type === 'html' && /^<br\s*\/?>$/i.test(token.raw))}
    <br />
  {:else if token.type === 'checkbox'}
    <input type="checkbox" checked={token.checked} disabled aria-label="Done" />
  {:else if token.type === 'escape'}
    {token.text}
  {:else}
    {token.raw}
  {/if}
{/each}

<style>
  .span {
    padding: 0.1em 0.35em;
    border-radius: var(--radius-sm);
    background: var(--bg-hover);
    font-size: 0.86em;
  }

  sup {
    line-height: 0;
  }

  .mark {
    padding-inline: 0.2em;
    color: var(--accent);
    line-height: 1.2;
  }

  input {
    margin: 0 0.5em 0 0;
  }
</style>
