<!-- @component A part of the history, kept fresh, or why it cannot be shown. -->
<script lang="ts" generics="Answer">
  import History from '@lucide/svelte/icons/history';
  import type { Snippet } from 'svelte';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Placeholder from '../Placeholder.svelte';

  let { url, children }: { url: string; children: Snippet<[Answer]> } = $props();

  const session = useSession();
  // svelte-ignore state_referenced_locally (a caller whose address changes keys this component)
  const remote = new Remote<Answer>(url, 'history');
</script>

{#if remote.value}
  {@render children(remote.value)}
{:else if remote.problem || !session.isOnline}
  <Placeholder
    icon={History}
    title={remote.problem ? 'The history cannot be read' : 'The history is on the server'}
    detail={remote.problem?.message ?? 'It opens once this device is connected.'}
  />
{:else}
  <Placeholder />
{/if}
