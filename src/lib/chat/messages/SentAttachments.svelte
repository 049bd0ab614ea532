<script lang="ts">
  import { untrack } from 'svelte';
  import type { Attachment } from '#protocol/attachments';
  import { formatBytes } from '#protocol/format';
  import { thumbnailUrl } from '#protocol/pictures';
  import FileCard from '$lib/attachments/FileCard.svelte';
  import { api } from '$lib/session/api';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';

  let { attachments }: { attachments: Attachment[] } = $props();
  const session = useSession();
  const workspace = useWorkspace();

  const SHOWN_AT_FIRST = 6;
  const SHOWN_PER_CLICK = 100;
  let shown = $state(SHOWN_AT_FIRST);
  const thumbnails = $state<Record<string, string | undefined>>({});

  function statusOf({ state, kind, size }: Attachment): string {
    if (state === 'missing') return 'Gone before it was sent';
    if (state === 'changed') return 'Changed before it was sent';
    return kind === 'folder' ? 'Folder' : formatBytes(size);
  }

  /** By id, as the file may have moved and another may hold its old path. */
  async function locate(attachment: Attachment): Promise<Attachment | undefined> {
    if (!attachment.fileId || !session.isOnline) return undefined;
    const { fileId, path, hash = '' } = attachment;
    const asSent = new URLSearchParams({ path, hash });
    return api<Attachment>(`/api/attachments/${fileId}?${asSent}`).catch(() => undefined);
  }

  /** Only of the very picture that was sent. */
  async function findThumbnail(attachment: Attachment): Promise<void> {
    const now = await locate(attachment);
    if (now?.state === 'intact') thumbnails[attachment.path] = thumbnailUrl(now.path, now.hash);
  }

  $effect(() => {
    if (!session.isOnline) return;
    for (const attachment of attachments.slice(0, shown)) {
      const isKnown = untrack(() => thumbnails[attachment.path]);
      if (!isKnown && thumbnailUrl(attachment.path)) void findThumbnail(attachment);
    }
  });

  async function open(attachment: Attachment): Promise<void> {
    const located = await locate(attachment);
    if (!located) return workspace.showAttached(attachment);
    const { state, path } = located;
    if (state === 'missing') {
      toast.error(`${attachment.name} is no longer in the workspace`);
      return;
    }
    if (state === 'changed') toast.show(`${attachment.name} has changed since it was attached`);
    workspace.show(path);
  }
</script>

{#each attachments.slice(0, shown) as attachment, index (index)}
  <FileCard
    icon={fileIcon(attachment.name, attachment.kind)}
    thumbnail={thumbnails[attachment.path]}
    name={attachment.name}
    status={statusOf(attachment)}
    tone={attachment.state === 'intact' ? 'accent' : 'warning'}
    onopen={() => open(attachment)}
    data-testid="attachment"
  />
{/each}
{#if attachments.length > shown}
  <Button variant="ghost" size="sm" onclick={() => (shown += SHOWN_PER_CLICK)}>
    {(attachments.length - shown).toLocaleString('en')} more
  </Button>
{/if}
