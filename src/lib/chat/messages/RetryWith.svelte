<!-- @component Beside Retry: the other models to ask. The one chosen becomes the chat's. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Menu from '$lib/ui/Menu.svelte';
  import { useChat } from '../chat.svelte';

  const chat = useChat();
  const { models } = chat;

  const others = $derived(models.connections?.filter((each) => each !== models.current) ?? []);
  const items = $derived(
    others.map((connection) => ({
      label: `Retry with ${models.labelOf(connection)}`,
      onselect: () => retryWith(connection.id),
    })),
  );
  const disabled = $derived(chat.guards.resume.isBusy);

  function retryWith(connectionId: string): void {
    models.pick(connectionId);
    chat.control('retry');
  }
</script>

{#if others.length > 0}
  {#if models.current}
    <Menu size="sm" icon={ChevronDown} label="Ask another model" {disabled} {items} />
  {:else}
    <Menu size="sm" variant="primary" label="Choose a model" {disabled} {items}>
      Choose a model
    </Menu>
  {/if}
{/if}
