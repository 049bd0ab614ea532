<script lang="ts">
  import { untrack } from 'svelte';
  import { ROUTINE_DOLLARS_A_MONTH } from '#protocol/cost';
  import { isWithin, joinPath } from '#protocol/paths';
  import type { Routine, RoutineInput } from '#protocol/routines';
  import { newId } from '#protocol/schema';
  import { api } from '$lib/session/api';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useRoutines } from '$lib/session/routines.svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { cronOf, OTHER, REPEATS, scheduleOf } from './schedule';

  let { routine, ondone }: { routine?: Routine; ondone: (id?: string) => Promise<void> } = $props();

  const ARRIVAL = 'When a file arrives';
  const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
  const projects = useProjects();
  const old = untrack(() => routine);
  const id = old?.id ?? newId();
  const was: RoutineInput['when'] = old?.when ?? {};
  const timeZone = was.timeZone ?? useRoutines().timeZone;

  const form = $state({
    name: old?.name ?? '',
    prompt: old?.prompt ?? '',
    projectId: (old ? old.projectId : projects.current?.id) ?? null,
    monthlyLimit: old?.monthlyLimit ?? ROUTINE_DOLLARS_A_MONTH,
    includeExisting: false,
  });
  const rule = $state({ folder: was.folder ?? '', glob: was.glob ?? '' });
  const schedule = $state({ ...scheduleOf(was.cron), ...(was.folder && { repeat: ARRIVAL }) });
  const top = $derived(projects.all.find(({ id }) => id === form.projectId)?.folder ?? '');
  const attempt = new Attempt();

  async function save(): Promise<void> {
    const typed = rule.folder.trim();
    // In a project a path starts at its folder, as in its chats. A saved one is whole already.
    const folder = isWithin(typed, top) || typed === was.folder ? typed : joinPath(top, typed);
    const when =
      schedule.repeat === ARRIVAL
        ? { folder, glob: rule.glob.trim() || undefined }
        : { cron: cronOf(schedule), timeZone };
    const body = { ...form, when, paused: routine?.paused };
    await api(`/api/routines/${id}`, { method: 'PUT', body });
    await ondone(id);
  }
</script>

<form {...attempt.onSubmit(save)}>
  <TextField label="Name" required maxlength={100} bind:value={form.name} />
  <label>
    What should the agent do?
    <textarea class="input" required rows="4" bind:value={form.prompt}></textarea>
  </label>
  <div class="line">
    <label>
      When
      <select class="input" bind:value={schedule.repeat}>
        {#each [ARRIVAL, ...REPEATS] as repeat (repeat)}<option>{repeat}</option>{/each}
      </select>
    </label>
    {#if schedule.repeat === 'Every week'}
      <label>
        On
        <select class="input" bind:value={schedule.weekday}>
          {#each WEEKDAYS as day, nth (day)}<option value={`${(nth + 1) % 7}`}>{day}</option>{/each}
        </select>
      </label>
    {:else if schedule.repeat === 'Every month'}
      <label>
        On
        <select class="input" bind:value={schedule.date}>
          {#each { length: 28 }, nth (nth)}
            <option value={`${nth + 1}`}>Day {nth + 1}</option>
          {/each}
          <option value="L">The last day</option>
        </select>
      </label>
    {/if}
  </div>
  {#if schedule.repeat === ARRIVAL}
    <TextField
      label="Folder"
      required
      autocapitalize="none"
      hint="Such as receipts. It is made{top && ` in ${top}`} if it is new."
      bind:value={rule.folder}
    />
    <TextField
      label="Only these files"
      autocapitalize="none"
      hint="Such as pdf, jpg or invoice*. Leave it empty for every file."
      bind:value={rule.glob}
    />
    <label class="choice">
      <input type="checkbox" bind:checked={form.includeExisting} />
      Also take the files that were there before
    </label>
  {:else if schedule.repeat === OTHER}
    <TextField
      label="Cron pattern"
      required
      hint="It is easier to ask for it in a chat, in your own words."
      bind:value={schedule.cron}
    />
  {:else if schedule.repeat !== 'Every hour'}
    <TextField label="At" type="time" required hint="{timeZone} time" bind:value={schedule.time} />
  {/if}
  <div class="line">
    {#if projects.all.length > 0 || old?.projectId}
      <label>
        Project
        <select class="input" bind:value={form.projectId}>
          <option value={null}>None</option>
          {#each projects.all as { id, name } (id)}<option value={id}>{name}</option>{/each}
        </select>
      </label>
    {/if}
    <label>
      Monthly limit, in $
      <input
        class="input"
        type="number"
        required
        min="0"
        step="any"
        bind:value={form.monthlyLimit}
      />
    </label>
  </div>
  {#if attempt.failure}<Callout tone="danger">{attempt.failure}</Callout>{/if}
  <div class="line">
    <Button onclick={() => ondone(old?.id)}>Cancel</Button>
    <Button type="submit" variant="primary" busy={attempt.isBusy}>Save</Button>
  </div>
</form>

<style>
  form,
  .line {
    display: grid;
    gap: var(--space-3);
  }

  .line {
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
  }

  label:not(.choice) {
    display: grid;
    gap: 6px;
    font-size: var(--text-sm);
    font-weight: 500;
  }
</style>
