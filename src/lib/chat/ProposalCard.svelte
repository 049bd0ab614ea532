<script lang="ts">
  import ScrollText from '@lucide/svelte/icons/scroll-text';
  import { formatCount } from '#protocol/format';
  import type { Proposal, ProposalAnswer } from '#protocol/proposals';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Diff from '$lib/workspace/history/Diff.svelte';
  import { useChat } from './chat.svelte';
  import { ClickGuard } from './click-guard.svelte';
  import QuestionCard from './QuestionCard.svelte';

  let { proposal, onanswered }: { proposal: Proposal; onanswered: () => void } = $props();
  const chat = useChat();

  // A card that has just taken another's place must not get the tap that was meant for that one.
  const guard = new ClickGuard();
  void guard.run(() => Promise.resolve());

  const { title, effect, subject, hunks, notes } = $derived(proposal);
  /** Tells of lines that are scrolled out of sight. */
  const size = $derived(
    Object.entries({ '+': 'added', '-': 'removed' }).flatMap(([sign, how]) => {
      const { length } = hunks.flatMap(({ lines }) => lines).filter(([first]) => first === sign);
      return length > 0 ? `${formatCount(length, 'line')} ${how}` : [];
    }),
  );

  async function answer(decision: ProposalAnswer['decision']): Promise<void> {
    await api(`/api/proposals/${proposal.id}`, { body: { decision } }).then(onanswered, (error) =>
      toast.error(error),
    );
    await chat.proposals.refresh();
  }
</script>

<QuestionCard {title} icon={ScrollText} remark={size.join(', ')} testid="proposal">
  <p class="muted">{effect}</p>
  <div class="change"><Diff source={{ kind: 'text', hunks, notes }} path={subject} /></div>
  {#snippet answers()}
    <Button
      variant="primary"
      disabled={guard.isBusy}
      onclick={() => guard.run(() => answer('accept'))}
    >
      Accept
    </Button>
    <Button disabled={guard.isBusy} onclick={() => guard.run(() => answer('reject'))}>
      Reject
    </Button>
  {/snippet}
</QuestionCard>

<style>
  .change {
    --diff-height: min(16rem, 25cqh);
    margin-inline: calc(-1 * var(--space-3));
    border-bottom: 1px solid var(--border);
  }
</style>
