<!-- @component Every kept version of one file, which may have been deleted. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history';
  import type { FileHistory } from '#protocol/history';
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Placeholder from '../Placeholder.svelte';
  import Loaded from './Loaded.svelte';
  import Version from './Version.svelte';

  interface Props {
    path: string;
    /** The version to open, as an entry or a turn names it. */
    opened?: string;
    onclose: () => void;
  }

  let { path, opened, onclose }: Props = $props();

  const PAGE_ITEMS = 50;
  let shown = $state(PAGE_ITEMS);
</script>

<Dialog title="History of {nameOf(path)}" size="md" {onclose}>
  <Loaded source="/api/history?path={encodeURIComponent(path)}">
    {#snippet children({ versions }: FileHistory)}
      {#if versions.length === 0}
        <Placeholder icon={History} title="No version of this file is kept" />
      {:else}
        <p class="muted">Restoring a version keeps the one that it replaces.</p>
        <Rows>
          {#each versions.slice(0, shown) as version, nth (version.id)}
            <Version
              {path}
              {version}
              earlier={versions[nth + 1]}
              open={version.version === opened}
            />
          {/each}
        </Rows>
        {#if versions.length > shown}
          <Button variant="ghost" onclick={() => (shown += PAGE_ITEMS)}>Show more</Button>
        {/if}
      {/if}
    {/snippet}
  </Loaded>
</Dialog>
