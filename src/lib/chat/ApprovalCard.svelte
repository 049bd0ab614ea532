<script lang="ts">
  import ShieldQuestionMark from '@lucide/svelte/icons/shield-question-mark';
  import type { Approval, Decision } from '#protocol/approvals';
  import { hasCode } from '#protocol/errors';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from './chat.svelte';

  let { approval, onanswered }: { approval: Approval; onanswered: () => void } = $props();
  const titleId = $props.id();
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

<div class="approval" role="group" aria-labelledby={titleId} data-testid="approval">
  <h2 id={titleId}><ShieldQuestionMark size={18} color="var(--warning)" />{approval.title}</h2>
  {#if approval.detail}<CodeBlock code={approval.detail} />{/if}
  <div class="answers">
    <p class="muted">{approval.tool}{approval.conversationId ? '' : ', from an MCP client'}</p>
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
  </div>
</div>

<style>
  .approval {
    --code-height: min(12rem, 20cqh);
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    padding: var(--space-3);
    border: 1px solid color-mix(in srgb, var(--warning) 40%, transparent);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
  }

  /* What is being approved must not hide beyond the right edge. */
  .approval :global(pre) {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  h2 {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    overflow-wrap: anywhere;
  }

  .answers {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: flex-end;
    gap: var(--space-2);
  }

  p {
    flex: 1 1 10rem;
    font-size: var(--text-sm);
  }
</style>
