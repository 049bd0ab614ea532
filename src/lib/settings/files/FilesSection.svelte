<script lang="ts">
  import type { ExtensionSetting } from '#protocol/access';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import InlineForm from '../parts/InlineForm.svelte';
  import Backups from './Backups.svelte';
  import OcrLanguages from './OcrLanguages.svelte';
  import Speech from './Speech.svelte';
  import HistoryUse from './HistoryUse.svelte';
  import StorageUse from './StorageUse.svelte';

  const ROUTE = '/api/settings/extensions';
  const extensions = new Remote<ExtensionSetting>(ROUTE, 'settings');
  const storedList = $derived(extensions.value?.list ?? '');
  let typedList = $derived(storedList);

  async function save(list: string): Promise<void> {
    extensions.value = await api<ExtensionSetting>(ROUTE, { method: 'PUT', body: { list } });
    toast.show('Allowed extensions saved');
  }
</script>

<Group
  title="Allowed extensions"
  about="For uploads, new files and what the agent writes, on every device."
>
  <Answer of={extensions}>
    {#snippet children({ isFixed })}
      <InlineForm
        label="Allowed extensions"
        hint={isFixed
          ? 'Set by HOLDALL_ALLOWED_EXTENSIONS on the server.'
          : '“.md,.csv” allows those alone, “*” allows all, and “!.exe” excludes one.'}
        disabled={isFixed}
        verb="Save"
        submit={save}
        bind:value={typedList}
      />
    {/snippet}
  </Answer>
</Group>

<Group
  title="Scans and photos"
  about="Eleven languages in Latin letters are read already. Tap another to download it."
>
  <OcrLanguages />
</Group>

<Group title="Speech" about="Lets the agent and search read voice memos.">
  <Speech />
</Group>

<Group
  title="File history"
  about="Earlier versions on the server, for undo and for each file's History."
>
  <HistoryUse />
</Group>

<Group title="Backups" about="One file with the workspace, its history and all settings.">
  <Backups />
</Group>

<Group title="Storage on this device">
  <StorageUse />
</Group>
