<script lang="ts">
  import { formatCount } from '#protocol/format';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import type { BulkyQuestion } from './intake.svelte';

  let { census, answer }: BulkyQuestion = $props();

  let leftOut = $derived([...census.bulky.keys()]);
  const kept = $derived(
    leftOut.reduce((files, name) => files - (census.bulky.get(name) ?? 0), census.files),
  );
</script>

<Dialog
  title="Add {formatCount(census.files, 'file')}?"
  description="Some of them lie in folders that tools generate. Leaving those out makes the upload quicker."
  onclose={() => answer()}
>
  <div class="choices">
    {#each census.bulky as [name, files] (name)}
      <label class="flex-row">
        <input type="checkbox" value={name} bind:group={leftOut} />
        <span class="name">Leave out <code>{name}</code></span>
        <span class="muted">{formatCount(files, 'file')}</span>
      </label>
    {/each}
  </div>
  {#snippet actions()}
    <Button onclick={() => answer()}>Cancel</Button>
    <Button variant="primary" onclick={() => answer(leftOut)}>
      Add {formatCount(kept, 'file')}
    </Button>
  {/snippet}
</Dialog>

<style>
  .choices {
    border: 1px solid var(--border);
    border-radius: var(--radius-md);
  }

  label {
    gap: var(--space-2);
    min-height: 44px;
    padding-inline: var(--space-3);
    cursor: pointer;
  }

  label + label {
    border-top: 1px solid var(--border);
  }

  .name {
    flex: 1;
  }
</style>
