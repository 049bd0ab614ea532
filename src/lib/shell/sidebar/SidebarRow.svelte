<!-- @component A link in the sidebar, with its menu. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { MenuItem } from '$lib/ui/menu';
  import Menu from '$lib/ui/Menu.svelte';

  interface Props {
    href: string;
    label: string;
    isCurrent: boolean;
    items: MenuItem[];
    testid: string;
    content: Snippet;
  }

  let { href, label, isCurrent, items, testid, content }: Props = $props();
</script>

<li class={['flex-row', { current: isCurrent }]} data-testid={testid}>
  <a class="flex-row fill" {href} aria-current={isCurrent ? 'page' : undefined}>
    {@render content()}
  </a>
  <div class="menu"><Menu size="sm" align="start" label="Actions for {label}" {items} /></div>
</li>

<style>
  li {
    margin-bottom: 1px;
    border-radius: var(--radius-md);
  }

  a {
    gap: var(--space-2);
    height: var(--control);
    padding-left: 11px;
    border-radius: inherit;
    outline-offset: -2px;
    color: inherit;
    text-decoration: none;
  }

  a :global(.truncate) {
    flex: 1;
  }

  .menu {
    display: flex;
    padding-inline: 2px;
  }

  @media (hover: hover) {
    li:hover {
      background: var(--bg-hover);
    }

    li:not(:hover, :focus-within, :has(:global([aria-expanded='true']))) .menu {
      opacity: 0;
    }
  }

  li.current {
    background: var(--bg-active);
  }
</style>
