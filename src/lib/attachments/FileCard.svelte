<!-- @component The look that a chip and a sent attachment share. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import FileName from '$lib/ui/FileName.svelte';
  import type { Icon } from '$lib/ui/icon';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    icon: Icon;
    /** Covers the icon once it has loaded. */
    thumbnail?: string;
    name: string;
    status: string;
    tone?: 'neutral' | 'accent' | 'warning' | 'danger';
    /** Draws a progress bar. */
    percent?: number;
    /** Makes the whole card a button. */
    onopen?: () => void;
    actions?: Snippet;
  }

  let {
    icon: Glyph,
    thumbnail,
    name,
    status,
    tone = 'accent',
    percent,
    onopen,
    actions,
    ...rest
  }: Props = $props();
  let broken = $state<string>();
</script>

<div class={['card flex-row panel', `tone-${tone}`, percent !== undefined && 'moving']} {...rest}>
  <span class="tile">
    <Glyph size={18} strokeWidth={1.75} />
    {#if thumbnail && thumbnail !== broken}
      <img src={thumbnail} alt="" loading="lazy" onerror={() => (broken = thumbnail)} />
    {/if}
  </span>
  <div class="text">
    {#if onopen}
      <button type="button" class="name truncate small semibold" title={name} onclick={onopen}>
        <FileName {name} />
      </button>
    {:else}
      <span class="name truncate small semibold" title={name}><FileName {name} /></span>
    {/if}
    <span class="status wraps tiny muted">{status}</span>
  </div>
  {#if actions}<div class="actions">{@render actions()}</div>{/if}
  {#if percent !== undefined}
    <div
      class="bar"
      role="progressbar"
      aria-label="Uploading {name}"
      aria-valuenow={percent}
      style:scale="{percent}% 1"
    ></div>
  {/if}
</div>

<style>
  .card {
    position: relative;
    flex: none;
    gap: 10px;
    max-width: min(var(--card-width, 24rem), 100%);
    padding: 6px;
    overflow: hidden;
    line-height: 1.35;
    transition: border-color var(--ease);
  }

  /* A fixed width keeps the close button still while the figures change. */
  .moving {
    width: var(--card-width, 24rem);
  }

  .card:has(button.name:hover) {
    border-color: var(--border-strong);
  }

  .card:has(button.name:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
  }

  .tone-neutral {
    --tone: var(--text-muted);
    --tint: var(--bg-hover);
  }

  .tile {
    position: relative;
    display: grid;
    flex: none;
    place-items: center;
    width: 36px;
    height: 36px;
    border-radius: 7px;
    background: var(--tint);
    color: var(--tone);
  }

  img {
    position: absolute;
    width: inherit;
    height: inherit;
    border-radius: inherit;
    object-fit: cover;
  }

  .text {
    display: grid;
    flex: 1;
    min-width: 4rem;
  }

  .text:last-child {
    padding-right: 6px;
  }

  .name {
    outline: none;
  }

  button.name::after {
    content: '';
    position: absolute;
    inset: 0;
  }

  .status {
    font-variant-numeric: tabular-nums;
  }

  :is(.tone-warning, .tone-danger) .status {
    color: var(--tone);
  }

  .actions {
    position: relative;
    display: flex;
    gap: 2px;
    margin-block: -4px;
  }

  .bar {
    position: absolute;
    inset: auto 0 0;
    height: 2px;
    background: var(--accent);
    transform-origin: left;
  }
</style>
