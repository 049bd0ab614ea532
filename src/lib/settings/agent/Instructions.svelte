<!-- @component The AGENTS.md of the workspace and of each project. -->
<script lang="ts">
  import ScrollText from '@lucide/svelte/icons/scroll-text';
  import { hasCode, HoldallError } from '#protocol/errors';
  import { joinPath } from '#protocol/paths';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { fetchText } from '$lib/workspace/model/server';
  import TextDialog from '../parts/TextDialog.svelte';

  const { commands, sync } = useSession();
  const projects = useProjects();
  const files = $derived(
    [{ name: 'Every chat', folder: '' }, ...projects.all.filter((it) => !it.problem)].map(
      ({ name, folder }) => ({ name, path: joinPath(folder, 'AGENTS.md') }),
    ),
  );
  let edited = $state.raw<{ name: string; path: string }>();
  let version: string | null = null;

  async function load(path: string): Promise<string> {
    const file = await fetchText(path).catch((error: unknown) => {
      if (!hasCode(error, 'not-found')) throw error;
    });
    version = file?.version ?? null;
    if (file?.text?.truncated === false || !file) return file?.text?.content ?? '';
    throw new HoldallError('unreadable', `${path} is not text, or is too long to edit here`);
  }

  async function save(path: string, text: string): Promise<void> {
    const saved = await sync.outcomeOf(
      await commands.submit({ type: 'write-file', path, version, text }),
    );
    if (saved.path !== path) toast.show(`${path} changed meanwhile. Yours is ${saved.path}`);
  }
</script>

<Rows>
  {#each files as file (file.path)}
    <Row title={file.name} detail={file.path} icon={ScrollText}>
      <Button size="sm" aria-label="Edit {file.path}" onclick={() => (edited = file)}>Edit</Button>
    </Row>
  {/each}
</Rows>
{#if edited}
  {const { name, path } = $derived(edited)}
  <TextDialog
    title="Instructions: {name}"
    description="Write what the agent should always know, as you would tell a colleague."
    load={() => load(path)}
    save={(text) => save(path, text)}
    onclose={() => (edited = undefined)}
  />
{/if}
