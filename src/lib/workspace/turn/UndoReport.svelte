<!-- @component What an undo did, and what it left for later. -->
<script lang="ts">
  import Undo from '@lucide/svelte/icons/undo-2';
  import type { UndoResult } from '#protocol/history';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import PathList from './PathList.svelte';
  import { verdictOn } from './summary';

  let { result, isBusy, onfinish }: { result: UndoResult; isBusy: boolean; onfinish: () => void } =
    $props();

  const isWhole = $derived(result.skipped.length === 0);
</script>

{#snippet actions()}
  <Button size="sm" busy={isBusy} onclick={onfinish}>Finish undo</Button>
{/snippet}

<Callout
  role="status"
  data-testid="undo-report"
  icon={Undo}
  tone={isWhole ? 'neutral' : 'warning'}
  actions={isWhole ? undefined : actions}
>
  <p>{verdictOn(result)}</p>
  <PathList lead="Not undone:" items={result.skipped} />
</Callout>
