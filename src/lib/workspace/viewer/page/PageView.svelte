<!--
  @component An HTML page that runs, with no origin and no network (S4). It is framed twice, as only
  the policy of a frame's parent can stop that frame from navigating itself.
-->
<script lang="ts">
  import { untrack } from 'svelte';
  import { on } from 'svelte/events';
  import { SvelteSet } from 'svelte/reactivity';
  import Button from '$lib/ui/Button.svelte';
  import { linkTarget } from '$lib/ui/markdown/links';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useActions } from '../../drawer/actions.svelte';
  import Strip from '../Strip.svelte';
  import { bundlePage } from './bundle';
  import { PageFiles } from './page-files';
  import type { PageMessage } from './prelude';
  import { blocksWebRtc } from './webrtc';

  let { path, html }: { path: string; html: string } = $props();

  const MOST_NAMED = 3;
  const SCRIPTED = /<script|\bon[a-z]+\s*=|javascript:/i;

  const { files } = useActions();
  const missing = new SvelteSet<string>();
  let host = $state.raw<Document | null>();
  let runs = $state(0);
  let triedToLeave = $state(false);
  /** The user's tap covers this page as it was then, and no later version. */
  let allowed = $state.raw<{ path: string; html: string }>();

  const isSealed = $derived(!!host && blocksWebRtc(host));
  const runsScripts = $derived(isSealed || (allowed?.path === path && allowed.html === html));

  $effect(() => {
    const [around, source] = [host, html, runs, runsScripts];
    if (around) return untrack(() => run(around, source));
  });

  function run(around: Document, source: string): () => void {
    missing.clear();
    triedToLeave = false;
    const pageFiles = new PageFiles(path, {
      read: (file, mostBytes) => files.copies.read(files.serverPath(file), mostBytes),
      wall: files.projects.wallAround(path),
      onmissing: (address) => missing.size <= MOST_NAMED && missing.add(address.slice(0, 80)),
    });
    const frame = around.createElement('iframe');
    frame.title = path;
    // A form's own handler needs `allow-forms`. The policy keeps it from being sent.
    frame.sandbox.add('allow-scripts', 'allow-forms');
    around.body.replaceChildren(frame);
    bundlePage(source, pageFiles, around, runsScripts).then(
      (page) => (frame.srcdoc = page),
      toast.error,
    );

    const stops = [
      () => frame.remove(),
      on(around, 'securitypolicyviolation', () => (triedToLeave = true)),
      on(window, 'message', ({ source, data, ports }) => {
        if (source && source === frame.contentWindow) void heed(Object(data), pageFiles, ports[0]);
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }

  async function heed(message: PageMessage, from: PageFiles, port?: MessagePort): Promise<void> {
    if ('read' in message) return port?.postMessage(await from.requested(String(message.read)));
    // A page must not change what the app shows unless the user has just tapped in it.
    const hasFocus = host?.hasFocus() && host.activeElement?.matches('iframe');
    if (!('open' in message) || !hasFocus || !navigator.userActivation.isActive) return;
    const target = linkTarget(String(message.open), from.folder);
    if (target?.kind === 'workspace') await files.show(target.path, target.place);
    else toast.show('A preview opens only links to files in the workspace');
  }
</script>

{#if triedToLeave}
  <Strip>
    This page tried to go to another address.
    <Button size="sm" onclick={() => runs++}>Show it again</Button>
  </Strip>
{:else if host && !runsScripts && SCRIPTED.test(html)}
  <Strip>
    This page's scripts are off, as this browser cannot keep them from sending data out.
    <Button size="sm" onclick={() => (allowed = { path, html })}>Run scripts</Button>
  </Strip>
{:else if missing.size > 0}
  {const named = $derived([...missing].slice(0, MOST_NAMED).join(', '))}
  <Strip>
    Not loaded: {named}{missing.size > MOST_NAMED ? ' and more' : ''}. A preview has no network,
    only the files beside it.
  </Strip>
{/if}
<iframe
  src="/page-host.html"
  title="Preview"
  onload={({ currentTarget }) => (host = (currentTarget as HTMLIFrameElement).contentDocument)}
></iframe>

<style>
  iframe {
    flex: 1;
    width: 100%;
    min-height: 0;
    border: 0;
  }
</style>
