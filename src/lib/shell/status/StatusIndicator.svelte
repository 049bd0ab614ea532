<!-- @component One quiet word on the connection and on what is waiting. A tap gives the details. -->
<script lang="ts">
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { phone } from '$lib/ui/viewport';
  import { countWaiting, REACHABILITY_LABELS } from './waiting';

  const session = useSession();
  let isOpen = $state(false);

  const reachability = $derived(session.view.reachability);
  const label = $derived(
    reachability === 'unreachable' && phone.current
      ? 'No server'
      : REACHABILITY_LABELS[reachability],
  );
  const isCalm = $derived(reachability === 'online' || reachability === 'connecting');
  const { waiting, stuck } = $derived(countWaiting(session.view));
  const needsUser = $derived(stuck > 0 || session.view.storageProblem !== undefined);
</script>

<Button
  variant="ghost"
  size="sm"
  aria-haspopup="dialog"
  data-testid="status"
  data-state={reachability}
  onclick={() => (isOpen = true)}
>
  <span class={['dot', needsUser ? 'needs-user' : reachability]}></span>
  <span class={{ 'wide-only': isCalm }} aria-live="polite">{label}</span>
  {#if stuck > 0}
    <span class="count stuck tiny">{stuck} failed</span>
  {:else if waiting > 0 && !isCalm}
    <span class="count tiny">{waiting} <span class="wide-only">waiting</span></span>
  {/if}
</Button>

{#if isOpen}
  <Lazy load={() => import('./StatusDialog.svelte')} onclose={() => (isOpen = false)} />
{/if}

<style>
  .dot {
    background: var(--warning);
  }

  .online {
    background: var(--success);
  }

  .connecting,
  .offline {
    border: 1.5px solid var(--text-muted);
    background: none;
  }

  .needs-user {
    background: var(--danger);
  }

  .count {
    padding: 0 7px;
    border-radius: var(--radius-xl);
    background: var(--bg-active);
    line-height: 20px;
  }

  .stuck {
    background: var(--danger-soft);
    color: var(--danger);
  }

  @media (max-width: 767px) {
    .dot {
      margin-inline-start: 7px;
    }

    .dot:has(+ .wide-only) {
      margin-inline-end: 7px;
    }

    .wide-only {
      position: absolute;
      width: 1px;
      height: 1px;
      overflow: hidden;
      clip-path: inset(50%);
    }
  }
</style>
