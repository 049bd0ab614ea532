<script lang="ts">
  import FileName from '$lib/ui/FileName.svelte';
  import type { Offer, Suggestion } from './suggestions.svelte';

  interface Props {
    id: string;
    offer: Offer;
    index: number;
    onchoose: (suggestion: Suggestion) => void;
  }

  let { id, offer, index, onchoose }: Props = $props();

  const subject = $derived(offer.trigger.kind === 'skill' ? 'Skills' : 'Workspace files');

  function reveal(option: HTMLElement): void {
    option.scrollIntoView({ block: 'nearest' });
  }
</script>

<!-- The focus stays in the text, which points at the highlighted option. -->
<div class="popup panel" role="presentation" onmousedown={(event) => event.preventDefault()}>
  {#if offer.items.length > 0}
    <div {id} class="options" role="listbox" aria-label={subject}>
      {#each offer.items as item, nth (item.value)}
        <button
          class="option"
          type="button"
          id="{id}-{nth}"
          role="option"
          tabindex="-1"
          aria-selected={nth === index}
          onclick={() => onchoose(item)}
          {@attach nth === index && reveal}
        >
          <item.icon size={16} strokeWidth={1.75} />
          <span class="truncate semibold"><FileName name={item.label} /></span>
          <span class="detail truncate muted small">{item.detail}</span>
        </button>
      {/each}
    </div>
  {/if}
  <div role="status">
    {#if offer.items.length + offer.problems.length === 0}
      <p class="muted wraps small">No {subject.toLowerCase()} match</p>
    {/if}
    {#each offer.problems as problem (problem)}<p class="text-warning wraps small">
        {problem}
      </p>{/each}
  </div>
</div>

<style>
  .popup {
    position: absolute;
    inset: auto 0 calc(100% + var(--space-2));
    z-index: 1;
    padding: var(--space-1);
    box-shadow: var(--shadow-lg);
  }

  .options {
    max-height: min(18rem, 35cqh);
    overflow-y: auto;
  }

  button[aria-selected='true'] {
    background: var(--bg-active);
  }

  .detail {
    flex: 1;
  }

  p {
    padding: 6px 10px;
  }
</style>
