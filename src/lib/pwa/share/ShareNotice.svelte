<!-- @component Says how a share went, and lets it go to another conversation or to the server. -->
<script lang="ts">
  import Share from '@lucide/svelte/icons/share-2';
  import X from '@lucide/svelte/icons/x';
  import { onMount } from 'svelte';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useRoutines } from '$lib/session/routines.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { useSettings } from '$lib/session/settings.svelte';
  import { chipsInDraft } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { clearAddress } from '../address';
  import { readShareReport } from '../share-report';

  let { draftId, onpick }: { draftId: string; onpick: () => void } = $props();

  const TROUBLE = {
    refused: 'Nothing of that share was kept, as its kind of file is not allowed.',
    empty: 'That share held nothing that Holdall could read.',
    failed:
      'That share could not be stored on this device. Check its free space, then share again.',
    missed: 'That share was not kept, as the app was not ready for it. Share it again.',
  };

  const session = useSession();
  const settings = useSettings();
  const projects = useProjects();
  const moving = $derived(`Move to a ${projects.all.length > 0 ? 'project or ' : ''}chat`);
  const routines = useRoutines();
  const report = readShareReport(new URLSearchParams(location.search));
  let outcome = $state(report?.outcome);
  let isChoosing = $state(false);

  const held = $derived(chipsInDraft(session.view, draftId).filter(({ held }) => held));
  const otherChats = $derived(
    session.view.conversations.filter(({ id, quiet }) => id !== draftId && !quiet),
  );

  onMount(() => {
    if (!report) return;
    void clearAddress();
    for (const extension of report.refused) {
      toast.error(`Extension not allowed: ${extension || '(none)'}`, {
        action: { label: 'Settings', run: () => settings.open('files') },
      });
    }
  });

  // From then on the chips say whether it is still here, however they come to be uploaded or closed.
  $effect(() => {
    if (outcome === 'stored' && held.length > 0) outcome = undefined;
  });

  function pick(): void {
    outcome = undefined;
    onpick();
  }

  function upload(into?: string): void {
    outcome = undefined;
    Promise.all(held.map(({ id }) => session.commands.startChip(id, into))).then(
      () => into && toast.show(`On its way to ${into}`),
      toast.error,
    );
  }
</script>

{#snippet dismiss()}
  <IconButton size="sm" icon={X} label="Dismiss" onclick={() => (outcome = undefined)} />
{/snippet}

{#if outcome && outcome !== 'stored'}
  <Callout tone={outcome === 'empty' ? 'neutral' : 'danger'}>
    {TROUBLE[outcome]}
    {#snippet actions()}
      <Button size="sm" onclick={pick}>Choose files</Button>
      {@render dismiss()}
    {/snippet}
  </Callout>
{:else if outcome || held.length > 0}
  <Callout icon={Share} role="group" aria-label="Shared with Holdall">
    Shared with Holdall. It stays on this device until you send it.
    {#snippet actions()}
      {#if otherChats.length + projects.all.length > 0}
        <Button size="sm" onclick={() => (isChoosing = true)}>{moving}</Button>
      {/if}
      {#if held.length > 0}
        <Button size="sm" onclick={() => upload()}>Upload now</Button>
        {#each routines.folderRules as rule (rule)}
          <Button size="sm" onclick={() => upload(rule.folder)}>
            Send to {rule.name}{rule.glob ? ` (${rule.glob})` : ''}
          </Button>
        {/each}
      {:else}
        {@render dismiss()}
      {/if}
    {/snippet}
  </Callout>
{/if}

{#if isChoosing}
  <Lazy
    load={() => import('./ChatChooser.svelte')}
    title={moving}
    {draftId}
    conversations={otherChats}
    onclose={() => (isChoosing = false)}
  />
{/if}
