<!-- @component Names the model that will answer, and switches it for this chat. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Cloud from '@lucide/svelte/icons/cloud';
  import Server from '@lucide/svelte/icons/server';
  import Settings from '@lucide/svelte/icons/settings';
  import { isLocal } from '#protocol/model';
  import { useSettings } from '$lib/session/settings.svelte';
  import type { MenuItem } from '$lib/ui/menu';
  import Menu from '$lib/ui/Menu.svelte';
  import { useChat } from '../chat.svelte';

  const { models } = useChat();
  const settings = useSettings();

  const name = $derived(models.current?.model ?? 'Choose a model');
  const items: MenuItem[] = $derived([
    ...(models.connections ?? []).map((connection) => ({
      label: models.labelOf(connection),
      icon: connection === models.current ? Check : isLocal(connection) ? Server : Cloud,
      onselect: () => models.pick(connection.id),
    })),
    { label: 'Manage models', icon: Settings, separated: true, onselect: () => settings.open() },
  ]);
</script>

{#if models.connections?.length}
  <div>
    <Menu label="Model: {name}" {items} align="start" size="sm" data-testid="model-picker">
      <span class="truncate">{name}</span><ChevronDown size={14} />
    </Menu>
  </div>
{/if}

<style>
  div {
    flex: 9 1 5rem;
    min-width: 0;
    max-width: max-content;
  }

  div > :global(button) {
    display: flex;
    max-width: 100%;
  }

  span {
    max-width: 14rem;
  }
</style>
