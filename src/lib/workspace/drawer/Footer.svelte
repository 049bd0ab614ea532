<script lang="ts">
  import HardDrive from '@lucide/svelte/icons/hard-drive';
  import History from '@lucide/svelte/icons/history';
  import Trash from '@lucide/svelte/icons/trash-2';
  import { systemClock, Timer } from '#protocol/clock';
  import type { TempUsage } from '#protocol/files';
  import { formatBytes } from '#protocol/format';
  import { isWithin, UPLOADS_FOLDER } from '#protocol/paths';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { useActions } from './actions.svelte';

  /** Measuring walks the whole folder, so a burst of changes is measured once. */
  const MEASURE_DELAY_MS = 1000;

  const actions = useActions();
  const temp = new Remote<TempUsage>('/api/workspace/temp');
  const ask = (about: 'trash' | 'turns' | 'temp') => () => (actions.question = { about });

  $effect(() => {
    const timer = new Timer(systemClock, () => void temp.refresh());
    const stop = actions.files.session.sync.notices.on((notice) => {
      if (notice.topic !== 'files') return;
      if (notice.folders?.every((folder) => folder && !isWithin(folder, UPLOADS_FOLDER))) return;
      timer.setIfIdle(MEASURE_DELAY_MS);
    });
    return () => {
      stop();
      timer.clear();
    };
  });
</script>

<footer>
  <Button size="sm" variant="ghost" icon={Trash} onclick={ask('trash')}>Trash</Button>
  <Button size="sm" variant="ghost" icon={History} onclick={ask('turns')}>History</Button>
  <span class="fill"></span>
  {#if temp.value?.files}
    <Button size="sm" variant="ghost" icon={HardDrive} onclick={ask('temp')}>
      {formatBytes(temp.value.bytes)} in {UPLOADS_FOLDER}/
    </Button>
  {/if}
</footer>

<style>
  footer {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    padding: 6px var(--space-2);
    border-top: 1px solid var(--border);
  }
</style>
