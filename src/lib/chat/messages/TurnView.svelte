<script lang="ts">
  import FileDown from '@lucide/svelte/icons/file-down';
  import Info from '@lucide/svelte/icons/info';
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw';
  import Share from '@lucide/svelte/icons/share';
  import { commandOf } from '#protocol/chat-events';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { htmlOf } from '$lib/ui/clipboard';
  import Callout from '$lib/ui/Callout.svelte';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import { canShare, share } from '$lib/ui/hand-over';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import { savingAs } from '$lib/workspace/saving-as';
  import { useChat } from '../chat.svelte';
  import { versionsOf, type Turn } from '../transcript';
  import Answer from './Answer.svelte';
  import Ending from './Ending.svelte';
  import RetryWith from './RetryWith.svelte';
  import { sectionsOf, textIn } from './sections';
  import UserMessage from './UserMessage.svelte';
  import Versions from './Versions.svelte';

  let { turn, isLast = false }: { turn: Turn; isLast?: boolean } = $props();
  const session = useSession();
  const projects = useProjects();
  const chat = useChat();

  let article: HTMLElement;
  let showsUse = $state(false);

  const isDirect = $derived(commandOf(turn.message.text) !== undefined);
  const run = $derived(turn.runs.at(-1));
  const ending = $derived(run?.ending);
  const sections = $derived(sectionsOf(turn.runs));
  const text = $derived(textIn(sections));
  const plan = $derived(turn.runs.findLast((each) => each.plan)?.plan);
  const wasCharged = $derived(turn.runs.some(({ usage }) => usage.length > 0));
  const { edits, answers } = $derived(versionsOf(chat.transcript, turn));
  const earlier = $derived(answers.findLast(({ runs }) => runs.at(-1)?.ending?.outcome === 'done'));
  const canResume = $derived(isLast && !chat.activeRun);
  const saving = savingAs(() => ({
    title: chat.listing?.title ?? 'Reply',
    top: projects.folder,
    parts: [{ text, asOf: ending?.at }],
  }));
</script>

{#if turn.message.startsOver}
  <Callout tone="warning">
    This chat had been deleted when your message arrived. The agent has none of its earlier
    messages.
  </Callout>
{/if}
<UserMessage {turn} {edits} />
<article
  class="stack"
  bind:this={article}
  aria-label="Agent"
  aria-busy={!ending}
  data-testid="message"
  data-role="assistant"
  data-turn={turn.id}
  data-state={ending?.outcome ?? 'running'}
>
  {#key turn.id}<Answer {sections} active={ending ? undefined : run} {isDirect} />{/key}
  {#if plan}
    <Lazy
      load={() => import('./PlanCard.svelte')}
      {plan}
      isLive={!ending && !awaitedEvent(session.view)}
    />
  {/if}
  {#if ending?.outcome === 'asked'}
    <Lazy
      load={() => import('./Asked.svelte')}
      question={ending.question}
      top={run?.folder}
      isWaiting={canResume && !run?.isDismissed}
    />
  {:else if ending && ending.outcome !== 'done'}
    <Ending {ending} {canResume} {isDirect} {earlier} />
  {/if}
  {#if answers.length > 1 || (ending && (text || wasCharged || ending.outcome === 'done'))}
    <footer class={['flex-row tiny', { quiet: !isLast }]}>
      <Versions {turn} among={answers} noun="answer" />
      {#if ending && text}
        <CopyButton
          {text}
          html={() => htmlOf(...article.querySelectorAll('[data-reply]'))}
          label="Copy reply"
        />
        <Menu size="sm" align="start" icon={FileDown} label="Save reply" items={saving} />
        {#if canShare({ text })}
          <IconButton size="sm" icon={Share} label="Share reply" onclick={() => share({ text })} />
        {/if}
      {/if}
      {#if canResume && ending?.outcome === 'done'}
        <IconButton
          size="sm"
          icon={RotateCcw}
          label="Retry"
          disabled={chat.guards.resume.isBusy}
          onclick={() => chat.control('retry')}
        />
        {#if !isDirect}<RetryWith />{/if}
      {/if}
      {#if ending && run?.model}
        <IconButton
          size="sm"
          icon={Info}
          label="Cost, model and tokens"
          aria-pressed={showsUse}
          onclick={() => (showsUse = !showsUse)}
        />
        {#if showsUse}
          <Lazy load={() => import('./TurnCost.svelte')} runs={turn.runs} />
        {/if}
      {/if}
    </footer>
  {/if}
</article>

<style>
  article {
    gap: var(--space-3);
    padding-block: var(--space-1) var(--space-4);
    font-size: var(--text-reading);
  }

  footer {
    flex-wrap: wrap;
    margin: calc(-1 * var(--space-1)) 0 0 calc((15px - var(--control-sm)) / 2);
  }

  @media (hover: hover) {
    article:not(:hover, :focus-within) .quiet > :global(button) {
      opacity: 0;
    }
  }
</style>
