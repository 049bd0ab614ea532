<!-- @component Fills a pane that has nothing to show. Without a title, the pane is loading. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from '$lib/ui/icon';
  import Spinner from '$lib/ui/Spinner.svelte';

  interface Props {
    icon?: Icon;
    title?: string;
    detail?: string;
    /** Buttons. */
    children?: Snippet;
  }

  let { icon: Glyph, title, detail, children }: Props = $props();
</script>

<div class="placeholder muted wraps">
  {#if Glyph}<span class="tile"><Glyph size={22} strokeWidth={1.5} /></span>{/if}
  {#if title}<p class="title semibold">{title}</p>{:else}<Spinner size={20} label="Loading" />{/if}
  {#if detail}<p class="detail small">{detail}</p>{/if}
  {#if children}<div class="actions cluster">{@render children()}</div>{/if}
</div>

<style>
  .placeholder {
    display: grid;
    flex: 1;
    place-content: center;
    justify-items: center;
    gap: var(--space-1);
    padding: var(--space-5) var(--space-4);
    text-align: center;
  }

  .tile {
    display: grid;
    place-items: center;
    width: 48px;
    height: 48px;
    margin-bottom: var(--space-2);
    border-radius: var(--radius-lg);
    background: var(--bg-hover);
  }

  .title {
    color: var(--text);
  }

  .detail {
    max-width: 17rem;
  }

  .actions {
    justify-content: center;
    margin-top: var(--space-3);
  }
</style>
