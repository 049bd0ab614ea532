<!-- @component Says what is missing since the server went back to a backup or a snapshot. -->
<script lang="ts">
  import type { BackupStatus } from '#protocol/backups';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';

  const status = new Remote<BackupStatus>('/api/backups', 'settings');

  const dismiss = (): Promise<void> => api('/api/backups/notice', { method: 'DELETE' });
</script>

{#if status.value?.restored?.notice}
  <Callout tone="warning" data-testid="restored">
    {status.value.restored.notice}
    {#snippet actions()}<Button size="sm" onclick={dismiss}>Dismiss</Button>{/snippet}
  </Callout>
{/if}
