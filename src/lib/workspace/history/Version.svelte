<!-- @component One version of a file: who made it and when, what it holds, and the way back to it. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import { formatBytes } from '#protocol/format';
  import type { FileVersion } from '#protocol/history';
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { downloadFrom } from '../model/download';
  import Diff from './Diff.svelte';
  import Fold from './Fold.svelte';
  import { restoreVersion } from './server';
  import { whoAndWhen } from './wording';

  interface Props {
    path: string;
    version: FileVersion;
    /** The version before it, to compare with. */
    earlier?: FileVersion;
    open?: boolean;
  }

  let { path, version, earlier, open = false }: Props = $props();

  const { id, size, current, formerPath } = $derived(version);
  const url = $derived(`/api/history/${id}`);
  const facts = $derived([formatBytes(size), formerPath && `as ${formerPath}`].filter(Boolean));
  let isBusy = $state(false);

  function restore(): Promise<void> {
    isBusy = true;
    return restoreVersion(id).finally(() => (isBusy = false));
  }
</script>

<Fold title={whoAndWhen(version)} detail={facts.join(' · ')} {open}>
  {#snippet actions()}
    <IconButton
      size="sm"
      icon={Download}
      label="Download this version"
      onclick={() => downloadFrom(nameOf(path), `${url}?download`)}
    />
    {#if current}
      <span class="current muted small">Current</span>
    {:else}
      <Button size="sm" busy={isBusy} onclick={restore}>Restore</Button>
    {/if}
  {/snippet}
  <Diff
    {path}
    nowAt={current ? path : undefined}
    source="{url}/diff{earlier ? `?from=${earlier.id}` : ''}"
  />
</Fold>

<style>
  .current {
    padding-inline: var(--space-2);
  }
</style>
