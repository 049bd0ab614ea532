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

<li>
  {#if Glyph}<span class={['glyph', tone]}><Glyph size={18} strokeWidth={1.75} /></span>{/if}
  <div class="text">
    <p class={['title', { code }]}>{title}</p>
    {#if detail}<p class={['detail', tone === 'danger' ? tone : 'muted']}>{detail}</p>{/if}
  </div>
  {@render children?.()}
</li>

<style>
  li {
    display: flex;
    align-items: center;
    gap: var(--space-3);
    padding: 10px var(--space-3);
    border-top: 1px solid var(--border);
  }

  li:first-child {
    border-top: 0;
  }

  .glyph {
    display: flex;
  }

  .text {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .title {
    font-weight: 500;
  }

  .code {
    font: var(--text-sm) / 1.5 var(--font-mono);
    white-space: pre-wrap;
  }

  .detail {
    font-size: var(--text-sm);
  }

  .neutral {
    color: var(--text-muted);
  }

  .success {
    color: var(--success);
  }

  .warning {
    color: var(--warning);
  }

  .danger {
    color: var(--danger);
  }
</style>
