<script lang="ts">
  import LockOpen from '@lucide/svelte/icons/lock-open';
  import type { Snippet } from 'svelte';
  import Callout from '$lib/ui/Callout.svelte';

  let { actions }: { actions?: Snippet } = $props();
</script>

{#if !isSecureContext}
  <Callout icon={LockOpen} {actions}>
    Uploads and chat work on plain HTTP, unencrypted. Installing, opening offline, sharing from
    other apps and notifications need HTTPS.
  </Callout>
{/if}
