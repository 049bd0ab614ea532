<script lang="ts">
  import { formatBytes } from '#protocol/format';
  import { useSession } from '$lib/session/session.svelte';
  import { clearWorkspaceCache, workspaceCacheBytes } from '$lib/store/workspace-cache';
  import { unfinishedChips } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';

  interface Use {
    cacheBytes: number;
    /** These two are unknown on plain HTTP. */
    estimate?: StorageEstimate;
    persisted?: boolean;
  }

  const session = useSession();
  let use = $state.raw<Use>();
  const unsentBytes = $derived(
    unfinishedChips(session.view).reduce((sum, { size }) => sum + size, 0),
  );

  async function measure(): Promise<void> {
    use = {
      cacheBytes: await workspaceCacheBytes(session.store),
      estimate: await navigator.storage?.estimate(),
      persisted: await navigator.storage?.persisted(),
    };
  }

  async function clear(): Promise<void> {
    await clearWorkspaceCache(session.store);
    await measure();
    toast.show('Cache cleared', { detail: 'Drafts and unsent work were left alone.' });
  }

  async function persist(): Promise<void> {
    if (await navigator.storage.persist()) await measure();
    else toast.show('The browser declined', { detail: 'Most agree once the app is installed.' });
  }

  measure().catch(toast.error);
</script>

{#if use}
  <Rows>
    {#if use.estimate}
      {const { usage = 0, quota = 0 } = $derived(use.estimate)}
      <Row
        title="{formatBytes(usage)} in use"
        detail="The browser allows up to {formatBytes(quota)}."
      />
    {/if}
    <Row
      title="{formatBytes(unsentBytes)} of unsent files"
      detail="Kept until the server has them."
    />
    <Row
      title="{formatBytes(use.cacheBytes)} of cache"
      detail="Folders and files kept for reading offline."
    >
      <Button size="sm" onclick={clear}>Clear cache</Button>
    </Row>
    {#if use.persisted}
      <Row title="Protected" detail="The browser will not clear this data to make room." />
    {:else if use.persisted === false}
      <Row
        title="Not protected"
        detail="The browser may clear this data if the device runs out of room."
      >
        <Button size="sm" onclick={persist}>Protect</Button>
      </Row>
    {/if}
  </Rows>
{/if}
