<!-- @component Paths with a remark each, a few at a time. An empty list shows nothing. -->
<script lang="ts">
  import type { SvelteSet } from 'svelte/reactivity';
  import Button from '$lib/ui/Button.svelte';

  interface Props {
    lead: string;
    items: { path: string; message: string }[];
    /** Gives each path a checkbox, and holds those that are cleared. */
    spared?: SvelteSet<string>;
  }

  let { lead, items, spared }: Props = $props();
  let shown = $state(8);
</script>

{#if items.length > 0}
  <p>{lead}</p>
  <ul class={{ spared }}>
    {#each items.slice(0, shown) as { path, message }, nth (nth)}
      {#snippet text()}
        <span><strong class="semibold">{path}</strong> <span class="muted">· {message}</span></span>
      {/snippet}
      <li>
        {#if spared}
          <label class="choice">
            <input
              type="checkbox"
              bind:checked={
                () => !spared.has(path), (on) => (on ? spared.delete(path) : spared.add(path))
              }
            />
            {@render text()}
          </label>
        {:else}
          {@render text()}
        {/if}
      </li>
    {/each}
  </ul>
  {#if items.length > shown}
    <Button size="sm" variant="ghost" onclick={() => (shown *= 5)}>
      Show more of the {items.length}
    </Button>
  {/if}
{/if}

<style>
  p:not(:first-child) {
    margin-top: var(--space-2);
  }

  ul {
    margin: 0;
    padding-left: var(--space-4);
  }

  .spared {
    padding: 0;
    list-style: none;
  }
</style>
