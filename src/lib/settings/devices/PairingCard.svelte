<script lang="ts">
  import { encode } from 'uqr';
  import type { Pairing } from '#protocol/access';
  import { systemClock } from '#protocol/clock';
  import Callout from '$lib/ui/Callout.svelte';
  import CopyButton from '$lib/ui/CopyButton.svelte';

  let { pairing }: { pairing: Pairing } = $props();

  const { size, data } = $derived(encode(pairing.link, { ecc: 'M', border: 4 }));
  const squares = $derived(
    data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : ''))).join(''),
  );
  const until = $derived(
    new Date(Date.now() + pairing.expiresInMs).toLocaleTimeString([], { timeStyle: 'short' }),
  );
  let isExpired = $state(false);

  $effect(() => systemClock.after(pairing.expiresInMs, () => (isExpired = true)));
</script>

{#if isExpired}
  <Callout>That code has expired.</Callout>
{:else}
  <div class="card flex-row panel">
    <!-- Dark on light in both themes: not every camera reads an inverted code. -->
    <svg
      viewBox="0 0 {size} {size}"
      role="img"
      aria-label="QR code of the pairing link"
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={squares} fill="#000" />
    </svg>
    <div class="text stack">
      <p>
        Scan this with the other device, or open <b>{new URL(pairing.link).origin}</b> there and type:
      </p>
      <p class="code flex-row">
        <code data-testid="pairing-code">{pairing.code}</code>
        <CopyButton text={pairing.link} label="Copy the link" />
      </p>
      <p class="muted">Good until {until}.</p>
    </div>
  </div>
  {#if pairing.isLocalOnly}
    <Callout tone="warning">
      Only this computer can open that address. For a phone, start Holdall with
      <code>--host 0.0.0.0</code>, or behind HTTPS with <code>--public-url</code>.
    </Callout>
  {/if}
{/if}

<style>
  .card {
    flex-wrap: wrap;
    justify-content: center;
    gap: var(--space-4) var(--space-5);
    padding: var(--space-4);
  }

  svg {
    width: 11rem;
    border-radius: var(--radius-md);
  }

  .text {
    flex: 1 1 14rem;
  }

  .code {
    gap: var(--space-2);
    font-size: var(--text-xl);
    letter-spacing: 0.06em;
  }
</style>
