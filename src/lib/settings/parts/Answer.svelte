<!-- @component Shows what the server answered, or why there is no answer yet. -->
<script lang="ts" generics="Value">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import type { Snippet } from 'svelte';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import type { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';

  let { of: remote, children }: { of: Remote<Value>; children: Snippet<[Value]> } = $props();
  const session = useSession();
  const awaited = $derived(awaitedEvent(session.view));
</script>

{#if remote.value !== undefined}
  {@render children(remote.value)}
{:else if remote.problem}
  <Callout tone="danger">
    {remote.problem.message}
    {#snippet actions()}<Button size="sm" onclick={() => remote.refresh()}>Retry</Button>{/snippet}
  </Callout>
{:else if !awaited}
  <p class="muted"><Spinner label="Loading" /></p>
{:else}
  <Callout icon={CloudOff}>
    This is kept on the server, and shows once {awaited}.
  </Callout>
{/if}
