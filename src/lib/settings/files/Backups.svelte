<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive';
  import type { BackupStatus } from '#protocol/backups';
  import { formatCount, formatTime } from '#protocol/format';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { saveUrl } from '$lib/ui/hand-over';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Answer from '../parts/Answer.svelte';

  const status = new Remote<BackupStatus>('/api/backups', 'settings');

  async function download(): Promise<void> {
    saveUrl('', (await api<{ url: string }>('/api/backups', { method: 'POST' })).url);
  }
</script>

<Answer of={status}>
  {#snippet children({ lastBackupAt, leftOut })}
    <Rows>
      <Row
        title={lastBackupAt ? `Last backup: ${formatTime(lastBackupAt)}` : 'No backup yet'}
        detail={leftOut.length > 0
          ? `It lacks ${formatCount(leftOut.length, 'item')} that could not be read, such as ${leftOut[0]}.`
          : 'It holds your chats and keys too, so keep it private.'}
        icon={Archive}
      >
        <Button size="sm" onclick={download}>Download one</Button>
      </Row>
    </Rows>
  {/snippet}
</Answer>
