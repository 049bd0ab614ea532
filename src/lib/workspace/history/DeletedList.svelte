<!-- @component The files that commands and other programs deleted, which the trash never saw. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history';
  import { formatBytes } from '#protocol/format';
  import type { DeletedFiles } from '#protocol/history';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Placeholder from '../Placeholder.svelte';
  import Loaded from './Loaded.svelte';
  import { restoreVersion } from './server';
  import VersionsDialog from './VersionsDialog.svelte';
  import { whoAndWhen } from './wording';

  let query = $state('');
  let chosen = $state<string>();
</script>

<TextField
  type="search"
  label="Find a deleted file"
  placeholder="Find by name"
  hideLabel
  bind:value={query}
/>
{#key query}
  <Loaded url="/api/history/deleted?q={encodeURIComponent(query)}">
    {#snippet children({ files, truncated }: DeletedFiles)}
      <Rows>
        {#each files as file (file.path)}
          {const { path, size, id } = $derived(file)}
          <Row icon={fileIcon(path)} title={path} detail="{whoAndWhen(file)} · {formatBytes(size)}">
            <IconButton
              size="sm"
              icon={History}
              label="History of {path}"
              onclick={() => (chosen = path)}
            />
            <Button
              size="sm"
              aria-label="Restore {path}"
              onclick={() => restoreVersion(id).catch(toast.error)}
            >
              Restore
            </Button>
          </Row>
        {/each}
      </Rows>
      {#if truncated}
        <p class="muted">There are more. Type a name to find them.</p>
      {:else if files.length === 0}
        <Placeholder
          icon={History}
          title={query ? 'No deleted file has that name' : 'No deleted files'}
          detail="What you delete in the app is in the trash."
        />
      {/if}
    {/snippet}
  </Loaded>
{/key}
{#if chosen}<VersionsDialog path={chosen} onclose={() => (chosen = undefined)} />{/if}
