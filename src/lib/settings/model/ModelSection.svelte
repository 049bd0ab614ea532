<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { onDestroy } from 'svelte';
  import type { ModelConnection } from '#protocol/model';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import ConnectionRow from './ConnectionRow.svelte';
  import CostGroup from './CostGroup.svelte';
  import ModelFields from './ModelFields.svelte';
  import type { Verdict } from './verdict';
  import VerdictNote from './VerdictNote.svelte';

  const models = new Remote<ModelConnection[]>('/api/models', 'settings');
  let editing = $state.raw<{ stored?: ModelConnection }>();
  let verdict = $state.raw<Verdict>();
  let isClosed = false;

  function edit(stored?: ModelConnection): void {
    editing = { stored };
    verdict = undefined;
  }

  /** A slow model's test may outlast the dialog. */
  async function onsaved(outcome: Verdict): Promise<void> {
    if (isClosed) return void toast.show(outcome.text);
    await models.refresh();
    editing = undefined;
    verdict = outcome;
  }

  onDestroy(() => (isClosed = true));
</script>

<Group
  title="Models"
  about="A chat's messages, and what the agent reads from your files, go to its model's address and no other."
>
  <Answer of={models}>
    {#snippet children(connections)}
      {const first = $derived(connections[0])}
      {#if first}
        <Rows>
          {#each connections as connection (connection.id)}
            <ConnectionRow
              {connection}
              {first}
              onedit={() => edit(connection)}
              onverdict={(given) => (verdict = given)}
            />
          {/each}
        </Rows>
      {/if}
      <VerdictNote {verdict} />
      {#if editing ?? !first}
        {#key editing}
          <ModelFields
            stored={editing?.stored}
            {connections}
            {onsaved}
            oncancel={first && (() => (editing = undefined))}
          />
        {/key}
      {:else}
        <div><Button icon={Plus} onclick={() => edit()}>Add a model</Button></div>
      {/if}
    {/snippet}
  </Answer>
</Group>
{#if models.value?.length}<CostGroup />{/if}
