<!-- @component The question that a run ended on. Its answer is an ordinary message. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { AgentQuestion } from '#protocol/chat-events';
  import Button from '$lib/ui/Button.svelte';
  import LinkedMarkdown from '$lib/workspace/LinkedMarkdown.svelte';
  import { useChat } from '../chat.svelte';

  let { question, top, isWaiting }: { question: AgentQuestion; top?: string; isWaiting: boolean } =
    $props();
  const chat = useChat();

  const isAnswered = $derived(
    chat.unsent.length > 0 || chat.transcript.queue.some(({ steer }) => steer),
  );
  const isOpen = $derived(isWaiting && !isAnswered);

  const answer = (option: string): Promise<void> =>
    chat.guards.approval.run(() => chat.answer(option));
</script>

<div class={{ open: isOpen }} role="group" aria-label="Question">
  <LinkedMarkdown text={question.text} {top} />
  {#if isOpen}
    <p class="options muted cluster small">
      {#each question.options as option (option)}
        <Button disabled={chat.guards.approval.isBusy} onclick={() => answer(option)}>
          {option}
        </Button>
      {/each}
      <span>{question.options.length > 0 ? 'Or type' : 'Type'} your answer below.</span>
      <Button
        variant="ghost"
        icon={X}
        disabled={chat.guards.stop.isBusy}
        onclick={() => chat.control('stop')}
      >
        Dismiss
      </Button>
    </p>
  {/if}
</div>

<style>
  .open {
    padding: var(--space-3);
    border: 1px solid color-mix(in srgb, var(--accent) 50%, transparent);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
  }

  .options {
    margin-top: var(--space-3);
  }

  span {
    margin-inline-end: auto;
  }

  .options :global(button) {
    max-width: 100%;
    height: auto;
    min-height: var(--control);
    padding-block: var(--space-1);
    overflow-wrap: anywhere;
    white-space: normal;
  }
</style>
