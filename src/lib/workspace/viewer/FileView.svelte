<!-- @component Picks the way to show a file. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import { formatBytes } from '#protocol/format';
  import { KiB, LIMITS } from '#protocol/limits';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import type { Item } from '../model/item';
  import { mediaOf } from '../model/media';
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
  const { shown, problem } = $derived(content);
  const media = $derived(mediaOf(item.name));
</script>

{#if item.kind !== 'file'}
  <Placeholder
    icon={fileIcon(item.name, item.kind)}
    title="This cannot be opened"
    detail="It is not an ordinary file, or it is a link to nothing in the workspace."
  />
{:else if shown}
  {#if problem}<Strip>{problem.message}. This is an older copy.</Strip>{/if}
  {#if shown.text}
    {#if shown.text.truncated}
      <Strip>
        Showing the first {LIMITS.textBytes / KiB} KB of {formatBytes(shown.size)}. Download the
        file for the rest.
      </Strip>
    {/if}
    {#if shown.text.guessedEncoding || content.encoding}
      <EncodingMenu {content} guessed={shown.text.guessedEncoding} />
    {/if}
    <TextView {item} text={shown.text.content} truncated={shown.text.truncated} {asSource} />
  {:else if media && (shown.bytes || files.session.isOnline)}
    {#key shown}<MediaView {item} {...media} bytes={shown.bytes} />{/key}
  {:else}
    <NoPreview {item} reason={media && 'Not on this device'}>
      {#if !media}
        <Button
          size="sm"
          variant="ghost"
          onclick={() => content.readAs('utf-8').catch(toast.error)}
        >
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
