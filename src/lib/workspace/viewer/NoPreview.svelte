<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import type { Snippet } from 'svelte';
  import { formatBytes } from '#protocol/format';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import { useActions } from '../drawer/actions.svelte';
  import { download } from '../model/download';
  import type { Item } from '../model/item';
  import Placeholder from '../Placeholder.svelte';

  interface Props {
    item: Item;
    reason?: string;
    children?: Snippet;
  }

  let { item, reason = 'No preview for this file', children }: Props = $props();
  const { files } = useActions();
</script>

<Placeholder icon={fileIcon(item.name)} title={reason} detail={formatBytes(item.size)}>
  <Button size="sm" icon={Download} onclick={() => download(files, item)}>Download</Button>
  {@render children?.()}
</Placeholder>
