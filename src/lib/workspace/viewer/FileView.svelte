<!-- @component Picks the way to show a file. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import { formatBytes } from '#protocol/format';
  import { KiB, LIMITS } from '#protocol/limits';
  import { isDocument, officeKindOf } from '#protocol/office-files';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import type { Item } from '../model/item';
  import { mediaOf } from '../model/media';
  import { workspaceUrl } from '../model/server';
  import Placeholder from '../Placeholder.svelte';
  import type { LoadedFile } from './content.svelte';
  import EncodingMenu from './EncodingMenu.svelte';
  import MediaView from './MediaView.svelte';
  import NoPreview from './NoPreview.svelte';
  import Strip from './Strip.svelte';
  import TextView from './TextView.svelte';

  let { item, content, asSource }: { item: Item; content: LoadedFile; asSource: boolean } =
    $props();

  const { files } = useActions();
  const { shown, problem, awaitedPreview } = $derived(content);
  const preview = $derived(asSource && shown?.text ? undefined : shown?.preview);
  const text = $derived(preview?.kind === 'text' ? preview : shown?.text);
  /** A table's first rows are worth showing meanwhile, and a source needs no preview. */
  const isWaiting = $derived(
    !!awaitedPreview &&
      (!text ||
        (!asSource && isDocument(item.name) && awaitedPreview.problem?.code !== 'unreachable')),
  );
  const media = $derived(mediaOf(item.name));
  /** A large file is on this device only if it is kept. The version makes a change load anew. */
  const source = $derived.by(() => {
    if (preview?.kind !== 'markdown' || !officeKindOf(item.name)) return undefined;
    const url = `${workspaceUrl('calculated', files.serverPath(item.path))}&v=${shown?.version}`;
    return preview.bytes ?? shown?.bytes ?? url;
  });
</script>

{#if item.kind !== 'file'}
  <Placeholder
    icon={fileIcon(item.name, item.kind)}
    title="This cannot be opened"
    detail="It is not an ordinary file, or it is a link to nothing in the workspace."
  />
{:else if shown}
  {#if problem}<Strip>{problem.message}. This is an older copy.</Strip>{/if}
  {#if preview?.kind === 'markdown' && !media}
    {#if preview.truncated}<Strip>
        Showing only the start. Download the file for the rest.
      </Strip>{/if}
    <Lazy
      load={() => import('./document/DocumentView.svelte')}
      path={item.path}
      markdown={preview.content}
      {source}
      place={files.navigation.place}
    />
  {:else if isWaiting && awaitedPreview?.problem}
    {const { code, message } = $derived(awaitedPreview.problem)}
    <NoPreview {item} reason={code === 'unreachable' ? 'Not on this device' : message}>
      <Button size="sm" variant="ghost" onclick={() => content.retry()}>Try again</Button>
    </NoPreview>
  {:else if isWaiting}
    <Placeholder />
  {:else if text}
    {#if text.truncated}
      {const start = $derived(
        preview ? formatBytes(text.content.length) : `${LIMITS.textBytes / KiB} KB`,
      )}
      <Strip>
        Showing the first {start} of {formatBytes(shown.size)}.
        {awaitedPreview && !awaitedPreview.problem
          ? 'Loading more…'
          : 'Download the file for the rest.'}
      </Strip>
    {/if}
    {#if shown.text?.guessedEncoding || content.encoding}
      <EncodingMenu {content} guessed={shown.text?.guessedEncoding} />
    {/if}
    <TextView {item} text={text.content} truncated={text.truncated} {asSource} />
  {:else if media && (shown.bytes || preview?.kind === 'picture' || files.session.isOnline)}
    {#key shown}<MediaView {item} {...media} {content} />{/key}
  {:else}
    <NoPreview {item} reason={media && 'Not on this device'}>
      {#if !media}
        <Button size="sm" variant="ghost" onclick={() => content.readAs('utf-8')}>
          Open as text
        </Button>
      {/if}
    </NoPreview>
  {/if}
{:else if problem?.code === 'unreachable'}
  <Placeholder
    icon={CloudOff}
    title="Not on this device"
    detail="{problem.message}. Files that you opened before or keep offline still open."
  />
{:else if problem}
  <Placeholder
    icon={fileIcon(item.name)}
    title="This file cannot be opened"
    detail={problem.message}
  >
    <Button size="sm" onclick={() => content.retry()}>Try again</Button>
  </Placeholder>
{:else}
  <Placeholder />
{/if}
