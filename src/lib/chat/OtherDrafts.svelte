<!-- @component On a new chat, the drafts that no conversation shows: set aside, or of a chat now gone. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import { chipTitle } from '$lib/attachments/chip-status';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import {
    isAside,
    NEW_CHAT_DRAFT,
    newChatDraftId,
    readChatDrafts,
    writeDraft,
  } from '$lib/store/drafts';
  import { chipsInDraft } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from './chat.svelte';

  const session = useSession();
  const chat = useChat();
  const projects = useProjects();

  let texts = $state.raw(new Map<string, string>());
  let isUnfolded = $state(false);
  const queued = $derived(session.view.outbox.length);
  const others = $derived.by(() => {
    const { chips, isListCurrent, hasOlderConversations, goneConversations } = session.view;
    const withChips = chips.flatMap(({ place }) => (place.in === 'draft' ? place.draftId : []));
    const isGone = (id: string): boolean =>
      id !== NEW_CHAT_DRAFT &&
      !projects.all.some((project) => id === newChatDraftId(project.id)) &&
      !chat.conversations.some((listed) => listed.id === id) &&
      (!hasOlderConversations || goneConversations.includes(id));
    const ids = [...new Set([...texts.keys(), ...withChips])];
    return ids.filter((id) => isAside(id) || (isListCurrent && isGone(id)));
  });

  $effect(() => {
    void [queued, chat.draftsMoved];
    void read();
  });

  async function read(): Promise<void> {
    texts = await readChatDrafts(session.store).catch(() => texts);
  }

  async function discard(id: string): Promise<void> {
    const text = texts.get(id);
    const put = (kept: string): Promise<void> => writeDraft(session.store, id, kept).then(read);
    for (const chip of chipsInDraft(session.view, id)) await session.commands.removeChip(chip.id);
    await put('');
    if (!text) return;
    const action = { label: 'Restore its text', run: () => void put(text).catch(toast.error) };
    toast.show('Discarded the draft', { action });
  }

  function summaryOf(id: string): string {
    const names = chipsInDraft(session.view, id).map(chipTitle);
    return [texts.get(id)?.slice(0, 200), ...names].filter(Boolean).join(' · ');
  }
</script>

<svelte:window onfocus={read} />

{#if others.length > 1}
  <Callout icon={Pencil}>
    {others.length} unsent drafts
    {#snippet actions()}
      <Button size="sm" aria-expanded={isUnfolded} onclick={() => (isUnfolded = !isUnfolded)}>
        {isUnfolded ? 'Hide' : 'Show'}
      </Button>
    {/snippet}
  </Callout>
{/if}
{#each isUnfolded || others.length === 1 ? others : [] as id (id)}
  <Callout icon={Pencil} data-testid="other-draft">
    <p class="clamp">Unsent draft: {summaryOf(id)}</p>
    {#snippet actions()}
      <Button size="sm" onclick={() => chat.takeUpDraft(id)}>Open</Button>
      <Button size="sm" onclick={() => discard(id)}>Discard</Button>
    {/snippet}
  </Callout>
{/each}
