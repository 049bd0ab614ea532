<script lang="ts">
  import Clock from '@lucide/svelte/icons/clock';
  import Download from '@lucide/svelte/icons/download';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Pin from '@lucide/svelte/icons/pin';
  import PinOff from '@lucide/svelte/icons/pin-off';
  import ShieldQuestionMark from '@lucide/svelte/icons/shield-question-mark';
  import Trash from '@lucide/svelte/icons/trash';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '$lib/chat/chat.svelte';
  import type { ListedConversation } from '$lib/chat/conversation-list';

  let { conversation }: { conversation: ListedConversation } = $props();
  const session = useSession();
  const chat = useChat();

  let dialog = $state<'rename' | 'delete'>();
  const isCurrent = $derived(conversation.id === chat.id);
  const isUnread = $derived(conversation.unread && !isCurrent);
  const activity = $derived(session.isOnline ? conversation.activity : 'idle');
  const isApproval = $derived(
    chat.approvals.value?.some(({ conversationId }) => conversationId === conversation.id),
  );
  const onclose = (): void => (dialog = undefined);

  function pin(pinned: boolean): void {
    session.commands
      .submit({ type: 'pin-conversation', conversationId: conversation.id, pinned })
      .catch(toast.error);
  }

  function save(): void {
    import('$lib/chat/export')
      .then(({ exportChat }) => exportChat(conversation, chat, session))
      .catch(toast.error);
  }
</script>

<li class={{ current: isCurrent, unread: isUnread }} data-testid="conversation">
  <a href={conversationUrl(conversation.id)} aria-current={isCurrent ? 'page' : undefined}>
    <span class="truncate">{conversation.title}</span>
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
  </a>
  <div class="menu">
    <Menu
      size="sm"
      align="start"
      label="Actions for {conversation.title}"
      items={[
        conversation.pinned
          ? { label: 'Unpin', icon: PinOff, onselect: () => pin(false) }
          : { label: 'Pin', icon: Pin, onselect: () => pin(true) },
        { label: 'Rename', icon: Pencil, onselect: () => (dialog = 'rename') },
        { label: 'Export as Markdown', icon: Download, onselect: save },
        { label: 'Delete', icon: Trash, danger: true, onselect: () => (dialog = 'delete') },
      ]}
    />
  </div>
  {#if dialog === 'rename'}
    <Lazy load={() => import('./RenameDialog.svelte')}>
      {#snippet children(RenameDialog)}<RenameDialog {conversation} {onclose} />{/snippet}
    </Lazy>
  {:else if dialog === 'delete'}
    <Lazy load={() => import('./DeleteDialog.svelte')}>
      {#snippet children(DeleteDialog)}<DeleteDialog {conversation} {onclose} />{/snippet}
    </Lazy>
  {/if}
</li>

<style>
  li {
    display: flex;
    align-items: center;
    margin-bottom: 1px;
    border-radius: var(--radius-md);
  }

  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--space-2);
    min-width: 0;
    height: var(--control);
    padding-left: 11px;
    border-radius: inherit;
    outline-offset: -2px;
    color: inherit;
    text-decoration: none;
  }

  .truncate {
    flex: 1;
  }

  .unread {
    font-weight: 600;
  }

  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    margin-inline: 3px;
    border-radius: 50%;
    background: var(--accent);
  }

  .menu {
    display: flex;
    padding-inline: 2px;
  }

  @media (hover: hover) {
    li:hover {
      background: var(--bg-hover);
    }

    li:not(:hover, :focus-within, :has(:global([aria-expanded='true']))) .menu {
      opacity: 0;
    }
  }

  li.current {
    background: var(--bg-active);
  }
</style>
