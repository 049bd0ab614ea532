<script lang="ts">
  import Callout from '$lib/ui/Callout.svelte';
  import Markdown from '$lib/ui/Markdown.svelte';
  import type { WorkspaceLinks } from '$lib/ui/markdown/links';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import TurnChanges from '$lib/workspace/TurnChanges.svelte';
  import { runningCall, type Run } from '../run';
  import Aside from './Aside.svelte';
  import ToolCard from './ToolCard.svelte';

  let { run, isDirect }: { run: Run; isDirect: boolean } = $props();
  const workspace = useWorkspace();

  const links: WorkspaceLinks = {
    open: (path) => workspace.show(path),
    has: (path) => workspace.has(path),
  };
  // The finished step takes the streamed one's place in the list, and so keeps its elements.
  const parts = $derived(run.streamed ? [...run.parts, run.streamed] : run.parts);
  const running = $derived(runningCall(run));
  const activity = $derived.by(() => {
    if (run.ending || running) return undefined;
    return run.activity ?? (run.streamed ? undefined : 'Working');
  });
</script>

{#each parts as part, index (index)}
  {#if part.kind === 'step'}
    {#if part.reasoning.trim()}
      {const isThinking = $derived(part === run.streamed && !part.text)}
      <Aside
        label={isThinking ? 'Thinking' : 'Reasoning'}
        text={part.reasoning}
        unfolded={isThinking}
      />
    {/if}
    {#if part.text.trim()}<Markdown text={part.text} {links} breaks />{/if}
    {#each part.calls as call (call.callId)}
      <ToolCard {call} isRunning={call === running} {isDirect} />
    {/each}
  {:else if part.kind === 'note'}
    <Callout>{part.text}</Callout>
  {:else}
    <Aside label="Earlier messages were summarised to make room" text={part.summary} />
  {/if}
{/each}
{#if activity}<p class="activity muted">{activity}</p>{/if}
{#if run.changes}<TurnChanges runId={run.id} changes={run.changes} undone={run.undone} />{/if}

<style>
  .activity {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-height: var(--control-sm);
    font-size: var(--text-md);
  }

  .activity::before {
    content: '';
    flex: none;
    width: 8px;
    height: 8px;
    border-radius: 50%;
    background: var(--accent);
    animation: breathe 0.8s ease-in-out infinite alternate;
  }

  @keyframes breathe {
    to {
      opacity: 0.3;
    }
  }
</style>
