<!-- @component Asks for the files that a chip lost when the app was closed. -->
<script lang="ts">
  import type { Chip } from '$lib/sync/view';
  import Button from '$lib/ui/Button.svelte';
  import { chipTitle } from './chip-status';
  import { useIntake } from './intake.svelte';
  import { foundInInput } from './picking';

  let { chip }: { chip: Chip } = $props();
  const intake = useIntake();

  let input: HTMLInputElement;
</script>

<Button size="sm" aria-label="Add {chipTitle(chip)} again" onclick={() => input.click()}>
  Add again
</Button>
<input
  bind:this={input}
  type="file"
  hidden
  multiple={chip.kind === 'batch'}
  webkitdirectory={chip.kind === 'folder'}
  onchange={() => intake.addAgain(foundInInput(input), chip)}
/>
