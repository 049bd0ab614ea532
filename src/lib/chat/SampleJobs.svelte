<script lang="ts">
  import ChartColumn from '@lucide/svelte/icons/chart-column';
  import FileText from '@lucide/svelte/icons/file-text';
  import Sheet from '@lucide/svelte/icons/sheet';
  import { goto } from '$app/navigation';
  import { HoldallError } from '#protocol/errors';
  import { newId } from '#protocol/schema';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import { toast } from '$lib/ui/toasts.svelte';

  const JOBS = [
    {
      icon: ChartColumn,
      title: 'Chart sales by month',
      path: 'sample-sales.csv',
      text: 'Chart the revenue by month, and tell me which month was best.',
    },
    {
      icon: FileText,
      title: 'Turn notes into minutes',
      path: 'sample-notes.txt',
      text: 'Turn these notes into minutes in a Word document, with a table of who does what.',
    },
    {
      icon: Sheet,
      title: 'Put expenses in Excel',
      path: 'sample-expenses.txt',
      text: 'Put these expenses in an Excel workbook, with a category for each and the total.',
    },
  ] as const;

  const { commands } = useSession();
  let isStarting = $state(false);

  /** In a draft of its own, so that what is in the composer stays there. */
  async function start({ path, text }: (typeof JOBS)[number]): Promise<void> {
    const { SAMPLE_FILES } = await import('./sample-files');
    const conversationId = newId();
    const draftId = `sample-${conversationId}`;
    const file = new TextEncoder().encode(SAMPLE_FILES[path]);
    const [refused] = await commands.addFiles([{ path, file }], {
      place: { in: 'draft', draftId },
    });
    if (refused) throw new HoldallError('extension-not-allowed', refused.message);
    await commands.sendMessage({ draftId, conversationId, text });
    await goto(conversationUrl(conversationId));
  }

  async function tap(job: (typeof JOBS)[number]): Promise<void> {
    isStarting = true;
    await start(job).catch(toast.error);
    isStarting = false;
  }
</script>

<div class="jobs" role="group" aria-label="Try a job on a sample file">
  {#each JOBS as job (job.path)}
    <button class="panel" type="button" disabled={isStarting} onclick={() => tap(job)}>
      <job.icon size={18} aria-hidden="true" />
      <span class="small semibold">{job.title}</span>
      <span class="muted tiny">{job.path}</span>
    </button>
  {/each}
</div>

<style>
  .jobs {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr));
    width: 100%;
    gap: var(--space-2);
    margin-top: var(--space-5);
  }

  button {
    display: grid;
    grid-template-columns: auto 1fr;
    align-items: center;
    column-gap: 10px;
    padding: var(--space-2) var(--space-3);
    transition: border-color var(--ease);
  }

  button:hover {
    border-color: var(--accent);
  }

  button :global(svg) {
    grid-row: span 2;
    color: var(--accent);
  }

  /* With the keyboard up there is room for the composer only. */
  @media (max-height: 520px) {
    .jobs {
      display: none;
    }
  }
</style>
