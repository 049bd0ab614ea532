<script lang="ts">
  import { untrack } from 'svelte';
  import { goto } from '$app/navigation';
  import { messageOf } from '#protocol/errors';
  import { safeName } from '#protocol/names';
  import { nameOf, UPLOADS_FOLDER } from '#protocol/paths';
  import type { Project } from '#protocol/projects';
  import { newId } from '#protocol/schema';
  import { api } from '$lib/session/api';
  import { useProjects } from '$lib/session/projects.svelte';
  import { newChatUrl } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import FolderChoices from '$lib/workspace/drawer/FolderChoices.svelte';

  let { project, onclose }: { project?: Project; onclose: () => void } = $props();
  const formId = $props.id();
  const projects = useProjects();
  const workspace = useWorkspace();
  const before = untrack(() => project);
  const id = before?.id ?? newId();

  // Each follows the other until it is typed in.
  let typedName = $state(before?.name);
  let typedFolder = $state(before?.folder);
  const name = $derived(typedName ?? nameOf(typedFolder ?? ''));
  const folder = $derived(typedFolder ?? (name.trim() && safeName(name.trim())));
  let error = $state(before?.problem);

  async function save(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      await api(`/api/projects/${id}`, { method: 'PUT', body: { name, folder } });
      await projects.refresh();
      onclose();
      if (!before) await goto(newChatUrl(id));
    } catch (cause) {
      error = messageOf(cause);
    }
  }

  function choose(path = ''): void {
    typedFolder = path;
    error = undefined;
  }
</script>

<Dialog
  title={before ? 'Edit project' : 'New project'}
  description="Its chats see its folder, and nothing else."
  {onclose}
>
  <form id={formId} onsubmit={save}>
    <TextField label="Name" maxlength={100} bind:value={() => name, (text) => (typedName = text)} />
    <TextField
      label="Folder"
      hint="Choose one below, or name a new one."
      autocapitalize="off"
      spellcheck={false}
      {error}
      bind:value={() => folder, choose}
    />
  </form>
  {#await workspace.load() then files}
    <FolderChoices {files} typed={typedFolder ?? ''} except={UPLOADS_FOLDER} {choose} />
  {/await}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" type="submit" form={formId} disabled={!name.trim() || !folder}>
      {before ? 'Save' : 'Create'}
    </Button>
  {/snippet}
</Dialog>

<style>
  form {
    display: grid;
    gap: var(--space-3);
  }
</style>
