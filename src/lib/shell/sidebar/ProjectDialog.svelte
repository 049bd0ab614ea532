<script lang="ts">
  import { untrack } from 'svelte';
  import { goto } from '$app/navigation';
  import { safeName } from '#protocol/names';
  import { nameOf, UPLOADS_FOLDER } from '#protocol/paths';
  import type { Project } from '#protocol/projects';
  import { newId } from '#protocol/schema';
  import { api } from '$lib/session/api';
  import { useProjects } from '$lib/session/projects.svelte';
  import { newChatUrl } from '$lib/session/urls';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import FolderChoices from '$lib/workspace/drawer/FolderChoices.svelte';

  let { project, onclose }: { project?: Project; onclose: () => void } = $props();
  const projects = useProjects();
  const workspace = useWorkspace();
  const before = untrack(() => project);
  const id = before?.id ?? newId();

  // Each follows the other until it is typed in.
  let typedName = $state(before?.name);
  let typedFolder = $state(before?.folder);
  const name = $derived(typedName ?? nameOf(typedFolder ?? ''));
  const folder = $derived(typedFolder ?? (name.trim() && safeName(name.trim())));
  const attempt = new Attempt();
  attempt.failure = before?.problem;

  async function submit(): Promise<void> {
    await api(`/api/projects/${id}`, { method: 'PUT', body: { name, folder } });
    await projects.refresh();
    onclose();
    if (!before) await goto(newChatUrl(id));
  }

  function choose(path = ''): void {
    typedFolder = path;
    attempt.failure = undefined;
  }
</script>

<FormDialog
  title={before ? 'Edit project' : 'New project'}
  description="Its chats see its folder, and nothing else."
  verb={before ? 'Save' : 'Create'}
  disabled={!name.trim() || !folder}
  {attempt}
  {submit}
  {onclose}
>
  <TextField label="Name" maxlength={100} bind:value={() => name, (text) => (typedName = text)} />
  <TextField
    label="Folder"
    hint="Choose one below, or name a new one."
    autocapitalize="off"
    spellcheck={false}
    error={attempt.failure}
    bind:value={() => folder, choose}
  />
  {#await workspace.load() then files}
    <FolderChoices {files} typed={typedFolder ?? ''} except={UPLOADS_FOLDER} {choose} />
  {/await}
</FormDialog>
