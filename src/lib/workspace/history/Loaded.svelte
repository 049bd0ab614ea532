<!-- @component A part of the history, kept fresh, or why it cannot be shown. -->
<script lang="ts" generics="Answer">
  import History from '@lucide/svelte/icons/history';
  import type { Snippet } from 'svelte';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Placeholder from '../Placeholder.svelte';

  /** `source` may be an address. */
  let { source, children }: { source: string | Remote<Answer>; children: Snippet<[Answer]> } =
    $props();

  const session = useSession();
  // svelte-ignore state_referenced_locally (a caller whose address changes keys this component)
  const remote = typeof source === 'string' ? new Remote<Answer>(source, 'history') : source;
</script>

{#if remote.value}
  {@render children(remote.value)}
{:else if remote.problem || !session.isOnline}
  <Placeholder
    icon={History}
    title={remote.problem ? 'This cannot be read' : 'This is on the server'}
    detail={remote.problem?.message ?? 'It opens once this device is connected.'}
  />
{:else}
  <Placeholder />
{/if}
