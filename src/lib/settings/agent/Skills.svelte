<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash2 from '@lucide/svelte/icons/trash-2';
  import { nameOf, parentOf } from '#protocol/paths';
  import type { SkillList, SkillText } from '#protocol/tools';
  import { api } from '$lib/session/api';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import TextDialog from '../parts/TextDialog.svelte';

  let { list }: { list: SkillList } = $props();
  let asked = $state.raw<{ about: 'edit' | 'delete'; name: string; isOwn: boolean }>();
  const url = $derived(`/api/skills/${encodeURIComponent(asked?.name ?? '')}`);
  const onclose = (): void => (asked = undefined);
</script>

{#snippet buttons(name: string, isOwn: boolean)}
  <IconButton
    icon={Pencil}
    label="Edit {name}"
    onclick={() => (asked = { about: 'edit', name, isOwn })}
  />
  {#if isOwn}
    <IconButton
      icon={Trash2}
      label="Delete {name}"
      onclick={() => (asked = { about: 'delete', name, isOwn })}
    />
  {/if}
{/snippet}

<Rows>
  {#each list.skills as { name, description, source } (name)}
    <Row
      title={source === 'system' ? `${name} (built in)` : name}
      detail={description}
      icon={BookOpen}
    >
      {@render buttons(name, source === 'user')}
    </Row>
  {/each}
  {#each list.problems as problem (problem)}
    <Row title={problem.path} detail={problem.message} icon={CircleAlert} tone="danger" code>
      {@render buttons(nameOf(parentOf(problem.path)), true)}
    </Row>
  {/each}
</Rows>
{#if asked?.about === 'edit'}
  <TextDialog
    title="Skill: {asked.name}"
    description={asked.isOwn
      ? 'The agent picks it by its description.'
      : 'Saving makes a copy of your own, which takes its place.'}
    load={async () => (await api<SkillText>(url)).text}
    save={(text) => api(url, { method: 'PUT', body: { text } })}
    {onclose}
  />
{:else if asked}
  <ConfirmDialog
    title="Delete {asked.name}?"
    description="The skill and its files are deleted for good."
    confirm="Delete"
    onconfirm={() => api(url, { method: 'DELETE' })}
    {onclose}
  />
{/if}
