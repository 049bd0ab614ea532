<!-- @component Markdown whose links and pictures lead into the workspace: a reply, or a file. -->
<script lang="ts">
  import { isWithin, joinPath } from '#protocol/paths';
  import type { Place } from '#protocol/place';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Markdown from '$lib/ui/Markdown.svelte';
  import type { WorkspaceLinks } from '$lib/ui/markdown/links';
  import { useWorkspace } from './context.svelte';

  interface Props {
    text: string;
    /** Of the file that holds the text. A reply has none, and its paths start at the top. */
    folder?: string;
    /** The folder of the project that a reply was written in. Its paths start there. */
    top?: string;
    place?: Place;
    /** Pictures show as they were at this time. */
    asOf?: number;
  }

  let { text, folder, top = '', place, asOf }: Props = $props();
  const workspace = useWorkspace();

  const isReply = $derived(folder === undefined);
  const links: WorkspaceLinks = $derived({
    folder,
    picture,
    open: (path, at) => workspace.show(whole(path), at),
    has: isReply ? (path) => workspace.has(whole(path)) : undefined,
  });

  /** A path that the model has from `pwd` holds the project's folder already. */
  function whole(path: string): string {
    const start = (isReply && workspace.projects.folder) || top;
    const joined = joinPath(start, path);
    return start && isWithin(path, start) && !workspace.has(joined) ? path : joined;
  }
</script>

{#snippet picture(path: string, alt: string)}
  {#if isWithin(whole(path), workspace.projects.wallAround(folder ?? ''))}
    <Lazy load={() => import('./PlacedPicture.svelte')} path={whole(path)} {alt} {asOf} />
  {:else}{alt}{/if}
{/snippet}

<Markdown {text} {links} {place} breaks={isReply} />
