<script lang="ts">
  import ShieldQuestionMark from '@lucide/svelte/icons/shield-question-mark';
  import type { Approval, Decision } from '#protocol/approvals';
  import { hasCode } from '#protocol/errors';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from './chat.svelte';
  import { wordingOf } from './messages/step-labels';
  import QuestionCard from './QuestionCard.svelte';

  let { approval, onanswered }: { approval: Approval; onanswered: () => void } = $props();
  const chat = useChat();

  const LABELS: Record<Decision, string> = {
    once: 'Allow once',
    always: 'Always allow',
    deny: 'Deny',
  };

  let chosen = $state<Decision>();

  async function answer(decision: Decision): Promise<void> {
    chosen = decision;
    try {
      await api(`/api/approvals/${approval.id}`, { body: { decision } });
      onanswered();
    } catch (error) {
      if (hasCode(error, 'not-found')) toast.show('That question was already settled');
      else toast.error(error);
    }
    await chat.approvals.refresh();
    chosen = undefined;
  }
</script>

<QuestionCard
  title={approval.title}
  icon={ShieldQuestionMark}
  remark={wordingOf(approval.tool).plain + (approval.conversationId ? '' : ', from an MCP client')}
  testid="approval"
>
  {#if approval.detail}<CodeBlock code={approval.detail} />{/if}
  {#snippet answers()}
    {#each approval.decisions as decision (decision)}
      <Button
        variant={decision === 'once' ? 'primary' : 'secondary'}
        busy={chosen === decision}
        disabled={chat.guards.approval.isBusy}
        onclick={() => chat.guards.approval.run(() => answer(decision))}
      >
        {LABELS[decision] ?? decision}
      </Button>
    {/each}
  {/snippet}
</QuestionCard>
