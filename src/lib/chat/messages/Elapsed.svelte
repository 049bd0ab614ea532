<!-- @component The time since a moment on the server, as a running clock. -->
<script lang="ts">
  import { every, systemClock } from '#protocol/clock';
  let { since }: { since: number } = $props();

  /** Most commands are over by then, and a device's clock is seldom further off. */
  const SHOWN_FROM_SECONDS = 3;

  let now = $state(Date.now());
  $effect(() => every(systemClock, 1000, () => (now = Date.now())));

  const seconds = $derived(Math.floor((now - since) / 1000));
  const clock = $derived(
    new Date(seconds * 1000)
      .toISOString()
      .slice(11, 19)
      .replace(/^0(0:0?)?/, ''),
  );
</script>

{#if seconds >= SHOWN_FROM_SECONDS}<span class="small" role="timer">{clock}</span>{/if}

<style>
  span {
    flex: none;
    font-variant-numeric: tabular-nums;
  }
</style>
