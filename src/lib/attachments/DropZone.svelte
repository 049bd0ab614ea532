<!-- @component Fills its parent, and takes files and folders that are dropped anywhere on it. -->
<script lang="ts">
  import Upload from '@lucide/svelte/icons/upload';
  import type { Snippet } from 'svelte';
  import { carriesFiles, foundInTransfer, type Found } from './picking';

  let { ondrop, children }: { ondrop: (found: Promise<Found[]>) => void; children: Snippet } =
    $props();

  /** Leaving one child fires after entering the next, so only the last one entered counts. */
  let entered = $state.raw<EventTarget | null>(null);

  function enter(event: DragEvent): void {
    if (!carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = 'copy';
    entered = event.target;
  }

  function leave(event: DragEvent): void {
    if (event.target === entered) entered = null;
  }

  function drop(event: DragEvent): void {
    entered = null;
    if (!carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    ondrop(foundInTransfer(event.dataTransfer));
  }

  /** A file that misses every target would otherwise be opened in place of the app. */
  function refuseStray(event: DragEvent): void {
    if (event.defaultPrevented || !carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = 'none';
    entered = null;
  }
</script>

<svelte:window ondragover={refuseStray} />

<div
  class="zone pane"
  role="presentation"
  ondragenter={enter}
  ondragover={enter}
  ondragleave={leave}
  ondrop={drop}
>
  {@render children()}
  {#if entered}
    <div class="overlay" data-testid="drop-overlay">
      <Upload size={32} strokeWidth={1.5} />
      <strong>Drop to attach</strong>
      <span class="muted">Files and whole folders, of any size</span>
    </div>
  {/if}
</div>

<style>
  .zone {
    position: relative;
  }

  .overlay {
    position: absolute;
    inset: var(--space-2);
    z-index: 2;
    display: grid;
    place-content: center;
    justify-items: center;
    gap: var(--space-1);
    border: 2px dashed var(--accent);
    border-radius: var(--radius-xl);
    background: color-mix(in srgb, var(--accent-soft) 88%, transparent);
    backdrop-filter: blur(6px);
    color: var(--accent);
    pointer-events: none;
  }

  strong {
    margin-top: var(--space-2);
    color: var(--text);
    font-size: 1.125rem;
  }
</style>
