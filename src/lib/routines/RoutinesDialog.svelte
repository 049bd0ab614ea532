<!-- @component The Routines screen: the list, one routine's page, or its form. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import Clock from '@lucide/svelte/icons/clock';
  import Plus from '@lucide/svelte/icons/plus';
  import { formatTime } from '#protocol/format';
  import { type Routine } from '#protocol/routines';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useRoutines } from '$lib/session/routines.svelte';
  import Answer from '$lib/settings/parts/Answer.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import RoutineForm from './RoutineForm.svelte';
  import RoutinePage from './RoutinePage.svelte';

  const routines = useRoutines();
  const projects = useProjects();
  let shownId = $state<string>();
  let isEditing = $state(false);
  const shown = $derived(routines.list.value?.find(({ id }) => id === shownId));

  function detailOf({ summary, problem, paused, next: [next], runs: [last] }: Routine): string {
    const state = paused ? 'Paused.' : next && `Next: ${formatTime(next)}.`;
    const failure = problem ?? (last?.problem && 'Its last run failed.');
    return [`${summary}.`, state, failure].filter(Boolean).join(' ');
  }

  async function show(id?: string): Promise<void> {
    await routines.list.refresh();
    [shownId, isEditing] = [id, false];
  }
</script>

<Dialog title="Routines" size="lg" onclose={() => (routines.isOpen = false)}>
  <div class="page stack">
    {#if isEditing}
      <RoutineForm routine={shown} ondone={show} />
    {:else if shown}
      <div>
        <Button variant="ghost" icon={ChevronLeft} onclick={() => (shownId = undefined)}>
          All routines
        </Button>
      </div>
      <RoutinePage id={shown.id} onedit={() => (isEditing = true)} />
    {:else}
      <p class="muted">
        A routine is a job that runs by itself, at a time or when a file arrives. You can also ask
        for one in a chat: “Every Monday, summarise what is new in invoices.”
      </p>
      <Answer of={routines.list}>
        {#snippet children(all)}
          <div>
            <Button variant="primary" icon={Plus} onclick={() => (isEditing = true)}>
              New routine
            </Button>
          </div>
          <Rows>
            {#each all as routine (routine.id)}
              {const { id, name, when, problem, runs, projectId } = $derived(routine)}
              {const project = $derived(projects.all.find(({ id }) => id === projectId))}
              <Row
                title={project ? `${project.name} / ${name}` : name}
                detail={detailOf(routine)}
                icon={'cron' in when ? Clock : FolderInput}
                tone={problem || runs[0]?.problem ? 'danger' : 'neutral'}
              >
                <Button size="sm" aria-label="Open {name}" onclick={() => (shownId = id)}>
                  Open
                </Button>
              </Row>
            {/each}
          </Rows>
        {/snippet}
      </Answer>
    {/if}
  </div>
</Dialog>

<style>
  .page {
    gap: var(--space-4);
    width: min(100%, 42rem);
    margin-inline: auto;
    padding: var(--space-4);
  }
</style>
