<script lang="ts">
  import { notesByScript } from '#protocol/ocr-notes';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useSession } from '$lib/session/session.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { picturesIn } from '$lib/ui/markdown/links';
  import LinkedMarkdown from '$lib/workspace/LinkedMarkdown.svelte';
  import { runningCall, type Run } from '../run';
  import Aside from './Aside.svelte';
  import { callsIn, textIn, type Section } from './sections';
  import Steps from './Steps.svelte';

  interface Props {
    sections: Section[];
    /** The run that is adding to them. */
    active?: Run;
    isDirect: boolean;
  }

  let { sections, active, isDirect }: Props = $props();
  const session = useSession();

  /** Out of reach of the server, the run may have ended long ago. */
  const awaited = $derived(active && awaitedEvent(session.view));
  const running = $derived(active && !awaited ? runningCall(active) : undefined);
  const activity = $derived.by(() => {
    if (!active || running) return undefined;
    return active.activity ?? (active.streamed ? undefined : 'Working');
  });
  /** While the model only thinks, it may go on with the same piece of work. */
  const lastDeed = $derived(sections.findLast(({ kind }) => kind === 'work' || kind === 'text'));
  const results = $derived(
    sections
      .flatMap((section) => (section.kind === 'work' ? callsIn(section.items) : []))
      .flatMap(({ result }) => result?.text ?? []),
  );
</script>

<!-- A finished step takes the streamed one's place in the list, and so keeps its elements. -->
{#each sections as section, index (index)}
  {#if section.kind === 'text'}
    {#if section.isBroken && section !== lastDeed}
      <Aside label="An attempt that broke off" text={section.text} />
    {:else}
      <div data-reply>
        <LinkedMarkdown text={section.text} top={section.folder} asOf={section.endedAt} />
      </div>
    {/if}
  {:else if section.kind === 'work'}
    <Steps items={section.items} {running} isLive={!!active && section === lastDeed} {isDirect} />
  {:else if section.kind === 'reasoning'}
    <Aside
      label={section.isLive ? 'Thinking' : 'Reasoning'}
      text={section.text}
      unfolded={section.isLive}
    />
  {:else if section.kind === 'note'}
    <Callout>{section.text}</Callout>
  {:else if section.kind === 'compacted'}
    <Aside label="Earlier messages were summarised to make room" text={section.summary} />
  {:else if section.run.changes}
    {const run = $derived(section.run)}
    {const embedded = $derived(picturesIn(textIn(sections), run.folder ?? ''))}
    {#key run.id}
      <Lazy
        load={() => import('$lib/workspace/turn/Turn.svelte')}
        runId={run.id}
        changes={run.changes!}
        undone={run.undone}
        {embedded}
      />
    {/key}
  {/if}
{/each}
{#each active ? [] : notesByScript(results) as [script, note] (script)}
  <Lazy load={() => import('./MissingLanguage.svelte')} {script} {note} />
{/each}
{#if awaited}
  <p class="muted">The rest shows when {awaited}.</p>
{:else if activity}
  <p class="activity muted flex-row"><span class="dot"></span>{activity}</p>
{/if}

<style>
  .activity {
    gap: var(--space-2);
    min-height: var(--control-sm);
    font-size: var(--text-md);
  }

  .dot {
    animation: breathe 0.8s ease-in-out infinite alternate;
  }

  @keyframes breathe {
    to {
      opacity: 0.3;
    }
  }
</style>
