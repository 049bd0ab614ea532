<script lang="ts">
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import type { UpdateQuestion } from './intake.svelte';

  let { existing, answer }: UpdateQuestion = $props();

  const what = $derived(existing.length > 1 ? `${existing.length} folders` : existing[0]);
</script>

<Dialog
  title="Update {what}?"
  description="The workspace already has {existing.join(
    ', ',
  )}. An update sends only what differs and deletes nothing. The files that it replaces go to the trash."
  onclose={() => answer()}
>
  {#snippet actions()}
    <Button onclick={() => answer()}>Cancel</Button>
    <Button onclick={() => answer([])}>Keep both</Button>
    <Button variant="primary" onclick={() => answer(existing)}>Update</Button>
  {/snippet}
</Dialog>
