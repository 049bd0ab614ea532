<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ApprovalMode, ToolSettings } from '#protocol/tools';
  import { api } from '$lib/session/api';
  import { useProjects } from '$lib/session/projects.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Group from '../parts/Group.svelte';
  import InlineForm from '../parts/InlineForm.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';

  let {
    settings,
    onchange,
  }: { settings: ToolSettings; onchange: (settings: ToolSettings) => void } = $props();

  const MODES: { mode: ApprovalMode; title: string; detail: string }[] = [
    {
      mode: 'standard',
      title: 'Standard',
      detail: 'Sandboxed work just runs. A new host or an unsandboxed command asks.',
    },
    { mode: 'strict', title: 'Strict', detail: 'Every write and every command asks first.' },
  ];

  const projects = useProjects();
  const name = $props.id();
  let shownMode = $derived(settings.approvalMode);
  let newHost = $state('');
  let newFolder = $state('');

  async function change(body: Partial<ToolSettings>): Promise<void> {
    onchange(await api<ToolSettings>('/api/tools/settings', { method: 'PATCH', body }));
  }

  function setMode(approvalMode: ApprovalMode): void {
    change({ approvalMode }).catch((error: unknown) => {
      shownMode = settings.approvalMode;
      toast.error(error);
    });
  }

  async function allowHost(host: string): Promise<void> {
    await change({ allowedHosts: [...new Set([...settings.allowedHosts, host])] });
    newHost = '';
  }

  async function allowFolder(folder: string): Promise<void> {
    await change({ readableFolders: [...settings.readableFolders, folder] });
    newFolder = '';
  }
</script>

{#snippet rule(name: string, without: Partial<ToolSettings>, detail?: string)}
  <Row title={name} {detail} code>
    <IconButton size="sm" icon={X} label="Remove {name}" onclick={() => change(without)} />
  </Row>
{/snippet}

{#snippet allowed(list: 'allowedHosts' | 'readableFolders' | 'allowedCommands')}
  <Rows>
    {#each settings[list] as item (item)}
      {@render rule(item, { [list]: settings[list].filter((other) => other !== item) })}
    {/each}
  </Rows>
{/snippet}

<Group title="Approvals">
  <div class="modes">
    {#each MODES as { mode, title, detail } (mode)}
      <label class="panel">
        <input
          type="radio"
          {name}
          value={mode}
          bind:group={shownMode}
          onchange={() => setMode(mode)}
        />
        <span class="semibold">{title}</span>
        <span class="detail muted small">{detail}</span>
      </label>
    {/each}
  </div>
</Group>

<Group
  title="Allowed hosts"
  about="The agent reaches no other host without asking you. An address on this machine or your own network needs its port."
>
  {@render allowed('allowedHosts')}
  <InlineForm
    label="Host to allow"
    placeholder="example.org or *.github.com"
    verb="Allow"
    submit={allowHost}
    bind:value={newHost}
  />
</Group>

<Group
  title="Read-only folders"
  about="Commands see the workspace and the server's programs, and nothing else. Add a folder on the server that they may read, but not change. Projects do not get it."
>
  {@render allowed('readableFolders')}
  <InlineForm
    label="Folder to read"
    placeholder="/srv/reports"
    verb="Add"
    submit={allowFolder}
    bind:value={newFolder}
  />
</Group>

{#if settings.allowedCommands.length > 0}
  <Group title="Allowed commands" about="You answered “always” to these, so they run unasked.">
    {@render allowed('allowedCommands')}
  </Group>
{/if}

{#if settings.projectRules?.length}
  <Group title="Allowed in one project" about="You answered “always” to these in a project's chat.">
    <Rows>
      {#each settings.projectRules as each (each)}
        {const projectRules = $derived(settings.projectRules?.filter((other) => other !== each))}
        {const project = $derived(projects.all.find(({ id }) => id === each.projectId))}
        {@render rule(each.name, { projectRules }, project?.name)}
      {/each}
    </Rows>
  </Group>
{/if}

<style>
  .modes {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr));
    gap: var(--space-2);
  }

  label {
    display: grid;
    grid-template-columns: auto 1fr;
    align-content: start;
    align-items: center;
    column-gap: 10px;
    padding: 10px var(--space-3);
    cursor: pointer;
  }

  label:has(:checked) {
    border-color: var(--accent);
  }

  input {
    margin: 0;
  }

  .detail {
    grid-column: 2;
  }
</style>
