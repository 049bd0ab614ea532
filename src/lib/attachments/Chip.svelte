<script lang="ts">
  import Files from '@lucide/svelte/icons/files';
  import X from '@lucide/svelte/icons/x';
  import { thumbnailUrl } from '#protocol/pictures';
  import { useSession } from '$lib/session/session.svelte';
  import type { Chip } from '$lib/sync/view';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import AddAgain from './AddAgain.svelte';
  import { chipStatus, chipTitle, closingNews, percentSent } from './chip-status';
  import FileCard from './FileCard.svelte';

  interface Props {
    chip: Chip;
    /** Called with the path of a finished chip that is clicked. */
    onopen?: (path: string) => void;
    onremove?: () => void;
  }

  let { chip, onopen, onremove }: Props = $props();
  const session = useSession();

  const TEST_IDS = { draft: 'chip', outbox: 'pending-chip', drawer: 'upload-chip' };

  const testId = $derived(TEST_IDS[chip.place.in]);
  const name = $derived(chipTitle(chip));
  const isDone = $derived(chip.state === 'done');
  const hasFailed = $derived(chip.state === 'error');
  const isLost = $derived(chip.copy === 'lost');
  const tone = $derived.by(() => {
    if (isDone && !chip.problem) return 'accent';
    if (hasFailed) return 'danger';
    return chip.problem || isLost || chip.copy === 'unsaved' ? 'warning' : 'neutral';
  });
  const open = $derived.by(() => {
    const { path } = chip;
    return isDone && path && onopen ? () => onopen(path) : undefined;
  });

  function remove(): void {
    const [news, detail] = closingNews(chip, session.view.reachability === 'online') ?? [];
    session.commands
      .removeChip(chip.id)
      .then(() => news && toast.show(news, { detail }), toast.error);
    onremove?.();
  }
</script>

{#snippet actions()}
  {#if isLost}
    <AddAgain {chip} />
  {:else if hasFailed || (chip.held && !isDone)}
    {const verb = $derived(hasFailed ? 'Retry' : 'Upload')}
    <Button
      size="sm"
      aria-label="{verb} {name}"
      onclick={() => session.commands.startChip(chip.id)}
    >
      {verb}
    </Button>
  {/if}
  <IconButton
    size="sm"
    icon={X}
    label="{isDone || hasFailed ? 'Remove' : 'Cancel'} {name}"
    data-testid="{testId}-remove"
    onclick={remove}
  />
{/snippet}

<!-- A message in the outbox has its own choices, which cover all of its chips. -->
<FileCard
  icon={chip.kind === 'batch' ? Files : fileIcon(chip.name, chip.kind)}
  thumbnail={isDone && chip.kind === 'file' && chip.path
    ? thumbnailUrl(chip.path, chip.id)
    : undefined}
  {name}
  status={chipStatus(chip, session.view.reachability)}
  {tone}
  percent={isDone || hasFailed || chip.held ? undefined : percentSent(chip)}
  onopen={open}
  actions={chip.place.in === 'outbox' ? undefined : actions}
  data-testid={testId}
  data-state={chip.state}
  data-saved={isDone || chip.copy === 'saved'}
/>
