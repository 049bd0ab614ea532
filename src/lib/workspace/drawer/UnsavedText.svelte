<!-- @component The way back to an edit that is not in the editor, even if its file has gone. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import type { UnsavedEdit } from '$lib/store/workspace-edits';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { useActions } from './actions.svelte';

  let { edit }: { edit: UnsavedEdit } = $props();

  const { files } = useActions();
</script>

<Callout icon={Pencil} data-testid="unsaved-text">
  Unsaved text for {edit.path}{edit.isOrphan ? ', which was deleted or moved' : ''}
  {#snippet actions()}
    <Button size="sm" onclick={() => files.navigation.resume(edit)}>Continue</Button>
    <Button size="sm" onclick={() => files.edits.discard(edit)}>Discard</Button>
  {/snippet}
</Callout>
