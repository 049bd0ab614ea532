<!-- @component Text that is not the answer, folded away: reasoning, or a summary for the model. -->
<script lang="ts">
  import Markdown from '$lib/ui/Markdown.svelte';
  import Fold from './Fold.svelte';

  let { label, text, unfolded }: { label: string; text: string; unfolded?: boolean } = $props();
</script>

<div>
  <Fold {unfolded}>
    {#snippet line()}{label}{/snippet}
    <div class="text muted"><Markdown {text} breaks /></div>
  </Fold>
</div>

<style>
  .text {
    margin-block: var(--space-1);
    padding-left: var(--space-3);
    border-left: 2px solid var(--border);
    font-size: var(--text-md);
  }
</style>
