<!-- @component A notice in place: what happened, and buttons for what to do about it. -->
<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import Info from '@lucide/svelte/icons/info';
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import type { Icon } from './icon';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    tone?: 'neutral' | 'accent' | 'warning' | 'danger';
    icon?: Icon;
    actions?: Snippet;
  }

  let { tone = 'neutral', icon, children, actions, ...rest }: Props = $props();
  const Glyph = $derived(icon ?? (tone === 'warning' || tone === 'danger' ? CircleAlert : Info));
</script>

<div
  class={['callout flex-row', `tone-${tone}`]}
  role={tone === 'danger' ? 'alert' : undefined}
  {...rest}
>
  <div class="message">
    <span class="glyph flex-row"><Glyph size={16} /></span>
    <div class="text fill wraps">{@render children?.()}</div>
  </div>
  {#if actions}<div class="actions cluster">{@render actions()}</div>{/if}
</div>

<style>
  .callout {
    flex-wrap: wrap;
    gap: var(--space-2) var(--space-3);
    padding: 10px var(--space-3);
    border: 1px solid color-mix(in srgb, var(--tone) 20%, transparent);
    border-radius: var(--radius-lg);
    background: var(--tint);
    font-size: var(--text-md);
  }

  .tone-neutral {
    --tone: var(--text-muted);
    --tint: var(--bg-subtle);
  }

  .message {
    display: flex;
    flex: 1 1 16rem;
    gap: 10px;
    min-width: 0;
  }

  .glyph {
    height: 1lh;
    color: var(--tone);
  }

  .text :global(code:not(pre *)) {
    display: inline-block;
  }

  .actions {
    margin-left: auto;
  }
</style>
