<script lang="ts">
  import { formatCount } from '#protocol/format';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import type { BulkyQuestion } from './intake.svelte';

  let { census, answer }: BulkyQuestion = $props();

  let leftOut = $derived([...census.bulky.keys()]);
  const kept = $derived(
    leftOut.reduce((files, name) => files - (census.bulky.get(name) ?? 0), census.files),
  );
</script>

<FormDialog
  title="Add {formatCount(census.files, 'file')}?"
  description="Some of them lie in folders that tools generate. Leaving those out makes the upload quicker."
  verb="Add {formatCount(kept, 'file')}"
  submit={() => answer(leftOut)}
  onclose={() => answer()}
>
  <div class="choices">
    {#each census.bulky as [name, files] (name)}
      <label class="choice">
        <input type="checkbox" value={name} bind:group={leftOut} />
        <span class="fill">Leave out <code>{name}</code></span>
        <span class="muted">{formatCount(files, 'file')}</span>
      </label>
    {/each}
  </div>
</FormDialog>

<style>
  .choices {
    border: 1px solid var(--border);
    border-radius: var(--radius-md);
  }

  label {
    min-height: 44px;
    padding-inline: var(--space-3);
  }

  label + label {
    border-top: 1px solid var(--border);
  }
</style>
