<!-- @component Sound or a film, and on request what is said in it. A time in the text seeks. -->
<script lang="ts">
  import { messageOf } from '#protocol/errors';
  import Button from '$lib/ui/Button.svelte';
  import Placeholder from '../Placeholder.svelte';
  import type { LoadedFile } from './content.svelte';
  import { numberAt, useSelection } from './pointing.svelte';
  import Scroller from './Scroller.svelte';

  interface Props {
    kind: 'audio' | 'video';
    src: string;
    name: string;
    content: LoadedFile;
    /** A line of the transcript, which then shows at once. */
    line?: number;
    onerror: () => void;
  }

  let { kind, src, name, content, line, onerror }: Props = $props();

  const TIMED = /^\[((?:\d+:)?\d+:\d\d)[^\]]*\]\s*(.*)/;

  const selectable = useSelection((range) => ({ line: numberAt(range, 'line') }));
  let player = $state<HTMLMediaElement>();
  let isWanted = $derived(line !== undefined);

  function playFrom(time: string): void {
    if (!player) return;
    player.currentTime = time.split(':').reduce((total, part) => total * 60 + Number(part), 0);
    player.play().catch(() => undefined);
  }

  function reveal(element: HTMLElement): void {
    element.scrollIntoView({ block: 'center' });
  }
</script>

<div class={['player', { alone: !isWanted }]}>
  <svelte:element
    this={kind}
    bind:this={player}
    {src}
    controls
    playsinline
    preload="metadata"
    aria-label={name}
    {onerror}
  />
  {#if !isWanted}<Button size="sm" onclick={() => (isWanted = true)}>Transcript</Button>{/if}
</div>
{#if isWanted}
  {#await content.transcript()}
    <Placeholder detail="The server is listening to it. A long recording takes some minutes." />
  {:then transcript}
    <Scroller aria-label="Transcript" style="padding-block: var(--space-3)" {@attach selectable}>
      {#each transcript.split('\n') as text, index (index)}
        {const [, time, said] = $derived(TIMED.exec(text) ?? [])}
        {const isHit = $derived(index + 1 === line)}
        {#if text}
          <p
            data-line={index + 1}
            class={{ muted: !time && text[0] === '[', wanted: isHit }}
            {@attach isHit && reveal}
          >
            {#if time}<button type="button" onclick={() => playFrom(time)}>{time}</button>{/if}
            <span dir="auto">{said ?? text}</span>
          </p>
        {/if}
      {/each}
    </Scroller>
  {:catch error}
    <Placeholder title="No transcript" detail={messageOf(error)} />
  {/await}
{/if}

<style>
  .player {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: var(--space-3);
    min-height: 0;
    max-height: 50%;
    padding: var(--space-4);
    background: var(--bg-subtle);
  }

  .alone {
    flex: 1;
    max-height: none;
  }

  .player > :global(:is(audio, video)) {
    width: 100%;
    min-height: 0;
  }

  p {
    display: flex;
    align-items: baseline;
    gap: var(--space-3);
    padding: var(--space-1) var(--space-4);
  }

  .wanted {
    background: var(--warning-soft);
  }

  button {
    min-height: var(--control-sm);
    color: var(--accent);
    font-variant-numeric: tabular-nums;
  }
</style>
