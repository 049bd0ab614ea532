<!-- @component Markdown whose links and pictures lead into the workspace: a reply, or a file. -->
<script lang="ts">
  import type { Place } from '#protocol/place';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Markdown from '$lib/ui/Markdown.svelte';
  import type { WorkspaceLinks } from '$lib/ui/markdown/links';
  import { useWorkspace } from './context.svelte';

  interface Props {
    text: string;
    /** Of the file that holds the text. A reply has none, and its paths start at the top. */
    folder?: string;
    place?: Place;
    /** Pictures show as they were at this time. */
    asOf?: number;
  }

  let { text, folder, place, asOf }: Props = $props();
  const workspace = useWorkspace();

  const isReply = $derived(folder === undefined);
  const links: WorkspaceLinks = $derived({
    folder,
    picture,
    open: (path, at) => workspace.show(path, at),
    has: isReply ? (path) => workspace.has(path) : undefined,
  });
</script>

{#snippet picture(path: string, alt: string)}
  <Lazy load={() => import('./PlacedPicture.svelte')}>
    {#snippet children(PlacedPicture)}<PlacedPicture {path} {alt} {asOf} />{/snippet}
  </Lazy>
{/snippet}

<Markdown {text} {links} {place} breaks={isReply} />
