<script lang="ts">
  import Clock from '@lucide/svelte/icons/clock';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Pin from '@lucide/svelte/icons/pin';
  import PinOff from '@lucide/svelte/icons/pin-off';
  import ShieldQuestionMark from '@lucide/svelte/icons/shield-question-mark';
  import Trash from '@lucide/svelte/icons/trash';
  import { goto } from '$app/navigation';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl, NEW_CHAT_URL } from '$lib/session/urls';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { savingAs } from '$lib/workspace/saving-as';
  import { useChat } from '$lib/chat/chat.svelte';
  import type { ListedConversation } from '$lib/chat/conversation-list';
  import SidebarRow from './SidebarRow.svelte';

  let { conversation }: { conversation: ListedConversation } = $props();
  const session = useSession();
  const projects = useProjects();
  const chat = useChat();

  let dialog = $state<'rename' | 'delete'>();
  const conversationId = $derived(conversation.id);
  const isCurrent = $derived(conversation.id === chat.id);
  const isUnread = $derived(conversation.unread && !isCurrent);
  const activity = $derived(session.isOnline ? conversation.activity : 'idle');
  const isApproval = $derived(
    chat.approvals.value?.some(({ conversationId }) => conversationId === conversation.id),
  );
  const onclose = (): void => (dialog = undefined);

  function pin(pinned: boolean): Promise<string> {
    return session.commands.submit({ type: 'pin-conversation', conversationId, pinned });
  }

  async function remove(id: string): Promise<void> {
    if (id === chat.id) await goto(NEW_CHAT_URL, { replaceState: true });
    await session.commands.submit({ type: 'delete-conversation', conversationId: id });
  }

  const exports = savingAs(async () => {
    const top = projects.all.find(({ id }) => id === projects.idOf(conversation.id))?.folder;
    return (await import('$lib/chat/export')).writingOf({ ...conversation, top }, chat, session);
  }, ['docx', 'pdf', 'md']);
</script>

<SidebarRow
  href={conversationUrl(conversation.id)}
  {isCurrent}
  testid="conversation"
  label={conversation.title}
  items={[
    conversation.pinned
      ? { label: 'Unpin', icon: PinOff, onselect: () => pin(false) }
      : { label: 'Pin', icon: Pin, onselect: () => pin(true) },
    { label: 'Rename', icon: Pencil, onselect: () => (dialog = 'rename') },
    ...exports,
    { label: 'Delete', icon: Trash, danger: true, onselect: () => (dialog = 'delete') },
  ]}
>
  {#snippet content()}
    <span class={['truncate', { unread: isUnread }]}>{conversation.title}</span>
    {#if activity === 'asking'}
      <ShieldQuestionMark
        size={15}
        color="var(--warning)"
        role="img"
        aria-label={isApproval ? 'Needs approval' : 'Has a question'}
      />
    {:else if activity === 'running'}
      <Spinner size={14} label="Working" />
    {:else if conversation.unsent > 0}
      <Clock size={14} color="var(--text-muted)" role="img" aria-label="Waiting to send" />
    {:else if isUnread}
      <span class="dot" role="img" aria-label="Unread"></span>
    {/if}
  {/snippet}
</SidebarRow>
{#if dialog === 'rename'}
  <Lazy
    load={() => import('$lib/ui/RenameDialog.svelte')}
    title="Rename conversation"
    label="Title"
    name={conversation.title}
    maxlength={200}
    rename={(title) =>
      session.commands.submit({ type: 'rename-conversation', conversationId, title })}
    {onclose}
  />
{:else if dialog === 'delete'}
  <Lazy
    load={() => import('$lib/ui/ConfirmDialog.svelte')}
    title="Delete this conversation?"
    description="“{conversation.title}” is deleted on all your devices. Its files stay in the workspace."
    confirm="Delete"
    onconfirm={() => remove(conversationId)}
    {onclose}
  />
{/if}

<style>
  .unread {
    font-weight: 600;
  }

  .dot {
    margin-inline: 3px;
  }
</style>
