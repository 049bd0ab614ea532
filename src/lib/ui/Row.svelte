<!-- @component A line of `Rows`: what it is, a quieter detail, and its buttons. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from '$lib/ui/icon';

  interface Props {
    title: string;
    detail?: string;
    icon?: Icon;
    tone?: 'neutral' | 'success' | 'warning' | 'danger';
    /** Sets the title as code. */
    code?: boolean;
    children?: Snippet;
  }

  let { title, detail, icon: Glyph, tone = 'neutral', code = false, children }: Props = $props();
</script>

<li class="flex-row">
  {#if Glyph}<span class={['flex-row', tone === 'neutral' ? 'muted' : `text-${tone}`]}>
      <Glyph size={18} strokeWidth={1.75} />
    </span>{/if}
  <div class="fill wraps">
    <p class={['semibold', { code }]}>{title}</p>
    {#if detail}<p class={['small', tone === 'danger' ? 'text-danger' : 'muted']}>{detail}</p>{/if}
  </div>
  {@render children?.()}
</li>

<style>
  li {
    gap: var(--space-3);
    padding: 10px var(--space-3);
    border-top: 1px solid var(--border);
  }

  li:first-child {
    border-top: 0;
  }

  .code {
    font: var(--text-sm) / 1.5 var(--font-mono);
    white-space: pre-wrap;
  }
</style>
