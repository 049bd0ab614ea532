<script lang="ts">
  import { messageOf } from '#protocol/errors';
  import type { FileDiff } from '#protocol/history';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { isPicture } from '../model/media';
  import DocumentChanges from './DocumentChanges.svelte';
  import LineChanges from './LineChanges.svelte';
  import Pictures from './Pictures.svelte';
  import { imageUrl } from './server';
  import TrackedDialog from './TrackedDialog.svelte';
  import VersionView from './VersionView.svelte';

  interface Props {
    /** The comparison, or its address. */
    source: FileDiff | string;
    path: string;
    /** Where the file is now, if its tracked changes can be settled from here. */
    nowAt?: string;
  }

  let { source, path, nowAt }: Props = $props();

  const REASONS = {
    'not-text': 'This is neither text nor a document, so it cannot be compared.',
    'too-large': 'This file is too large to compare.',
    'no-copy': 'No copy was kept to compare with.',
    unreadable: 'So there is nothing to compare, but each version can still be restored.',
  };
  const list = new Intl.ListFormat('en-GB');

  let viewed = $state<string>();
  let showsTracked = $state(false);
</script>

<div role="group" aria-label="Changes to {path}">
  {#await typeof source === 'string' ? api<FileDiff>(source) : source}
    <p><Spinner label="Comparing" /></p>
  {:then diff}
    {const { before, after } = $derived(diff.versions ?? {})}
    {const hasPictures = $derived(isPicture(path) && (before ?? after))}
    {#if diff.fault}<p class="loss">Office may not open it: {diff.fault}.</p>{/if}
    {#if diff.dropped}<p class="loss">It lost {list.format(diff.dropped)}.</p>{/if}
    {#each diff.notes ?? [] as note (note)}<p>{note}</p>{/each}
    {#if hasPictures}
      <Pictures
        name={path}
        before={before && imageUrl(path, before)}
        after={after && imageUrl(path, after)}
      />
    {/if}
    {#if diff.kind === 'text'}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
      <div class="lines" tabindex={diff.hunks[0] && 0}><LineChanges hunks={diff.hunks} /></div>
      {#if !diff.hunks[0] && !diff.notes?.[0]}<p>Nothing in it differs.</p>{/if}
    {:else if diff.kind === 'document'}
      <DocumentChanges {path} {diff} />
      {#if !diff.cells[0] && !diff.passages[0] && !diff.truncated}
        <p>No word or value differs. Formatting and layout are not compared.</p>
      {/if}
    {:else if !hasPictures || diff.reason === 'no-copy'}
      <p>{REASONS[diff.reason]}</p>
    {/if}
    {#if diff.truncated}<p>There are more changes than can be shown here.</p>{/if}
    {#if diff.versions}
      <p class="buttons">
        {#if diff.hasTracked && nowAt}
          <Button size="sm" onclick={() => (showsTracked = true)}>
            Accept or reject tracked changes
          </Button>
        {/if}
        {#each Object.entries( { earlier: before, this: after } ).filter(([, id]) => id) as [which, id] (which)}
          <Button size="sm" variant="ghost" onclick={() => (viewed = id)}>
            Open {which} version
          </Button>
        {/each}
      </p>
    {/if}
  {:catch error}
    <p>{messageOf(error)}</p>
  {/await}
</div>
{#if viewed}<VersionView {path} id={viewed} onclose={() => (viewed = undefined)} />{/if}
{#if showsTracked && nowAt}
  <TrackedDialog path={nowAt} onclose={() => (showsTracked = false)} />
{/if}

<style>
  [role='group'] {
    border-top: 1px solid var(--border);
  }

  .lines {
    max-height: var(--diff-height, 24rem);
    overflow-y: auto;
    outline-offset: -2px;
  }

  p {
    padding: var(--space-2) var(--space-3);
    color: var(--text-muted);
  }

  .loss {
    background: var(--warning-soft);
    color: var(--text);
  }

  .buttons {
    padding: var(--space-1);
    text-align: center;
  }
</style>
