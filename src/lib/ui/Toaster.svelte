<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import X from '@lucide/svelte/icons/x';
  import Button from './Button.svelte';
  import IconButton from './IconButton.svelte';
  import { toast, type Toast } from './toasts.svelte';

  const BRIEF_MS = 5000;
  const LONG_MS = 12_000;

  let attended = $state(false);

  function expire(item: Toast): (() => void) | undefined {
    if (item.sticky || attended) return;
    const delay = item.action || item.tone === 'danger' ? LONG_MS : BRIEF_MS;
    const timer = setTimeout(() => toast.dismiss(item), delay);
    return () => clearTimeout(timer);
  }

  function dismiss(item: Toast): void {
    toast.dismiss(item);
    attended = false;
  }

  function act(item: Toast): void {
    dismiss(item);
    item.action?.run();
  }
</script>

<section
  class="stack"
  data-toasts
  aria-label="Notifications"
  aria-live="polite"
  onpointerenter={() => (attended = true)}
  onpointerleave={() => (attended = false)}
  onfocusin={() => (attended = true)}
  onfocusout={() => (attended = false)}
>
  {#each toast.shown as item (item)}
    <div class="toast flex-row panel" {@attach () => expire(item)}>
      {#if item.tone === 'danger'}<CircleAlert size={16} color="var(--danger)" />{/if}
      <div class="fill wraps">
        <p>{item.message}</p>
        {#if item.detail}<p class="muted small">{item.detail}</p>{/if}
      </div>
      {#if item.action}
        <Button size="sm" onclick={() => act(item)}>{item.action.label}</Button>
      {/if}
      <IconButton size="sm" icon={X} label="Dismiss" onclick={() => dismiss(item)} />
    </div>
  {/each}
</section>

<style>
  section {
    --beside: var(--drawer-width, 0px);
    position: fixed;
    inset: calc(var(--bar-height) + var(--space-2) + env(safe-area-inset-top)) var(--beside) auto 0;
    z-index: var(--layer-toast);
    width: min(28rem, 100% - var(--beside) - var(--space-5));
    margin-inline: auto;
  }

  .toast {
    gap: var(--space-2);
    padding: var(--space-2) var(--space-2) var(--space-2) 14px;
    box-shadow: var(--shadow-lg);
    transition: translate var(--ease);

    @starting-style {
      translate: 0 -8px;
    }
  }

  /* The cross is small inside a finger's target, which can overlap the padding. */
  @media (max-width: 767px) {
    .toast > :global(.square) {
      margin-inline: calc(-1 * var(--space-2));
    }
  }
</style>
