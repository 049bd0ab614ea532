<!-- @component The folders under a typed path, for choosing one without typing. -->
<script lang="ts">
  import CornerLeftUp from '@lucide/svelte/icons/corner-left-up';
  import Folder from '@lucide/svelte/icons/folder';
  import { nameOf, parentOf } from '#protocol/paths';
  import FileName from '$lib/ui/FileName.svelte';
  import type { Files } from '../model/files.svelte';

  interface Props {
    files: Files;
    typed: string;
    except: string;
    choose: (folder: string) => void;
  }

  let { files, typed, except, choose }: Props = $props();

  const MOST_SHOWN = 200;

  const isFolder = $derived(
    typed === '' || (files.has(typed) && files.find(typed)?.kind === 'folder'),
  );
  const folder = $derived(isFolder ? typed : parentOf(typed));
  const choices = $derived(
    (files.folders.get(folder) ?? [])
      .filter((item) => item.kind === 'folder' && item.pending?.type !== 'delete')
      .filter((item) => item.path !== except && item.path.startsWith(typed))
      .slice(0, MOST_SHOWN),
  );

  $effect(() => (isFolder ? files.watch(folder) : undefined));
</script>

<div role="group" aria-label="Folders">
  {#if folder}
    <button type="button" class="muted option" onclick={() => choose(parentOf(folder))}>
      <CornerLeftUp size={16} strokeWidth={1.75} />
      <span class="truncate">Up to {nameOf(parentOf(folder)) || 'the top'}</span>
    </button>
  {/if}
  {#each choices as { path, name } (path)}
    <button class="option" type="button" onclick={() => choose(path)}>
      <Folder size={16} strokeWidth={1.75} />
      <span class="truncate"><FileName {name} /></span>
    </button>
  {/each}
</div>

<style>
  div {
    flex: none;
    height: 12rem;
    padding: var(--space-1);
    overflow-y: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius-md);
  }
</style>
