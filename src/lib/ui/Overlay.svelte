<!-- @component The modal layer under Dialog and Sheet: scrim, focus trap, Escape, Back. -->
<script lang="ts">
  import { Dialog } from 'bits-ui';
  import { onMount, type Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import { onBackGesture } from './back-gesture';

  interface Props {
    /** Must unmount it: it is open for as long as it is mounted. */
    onclose: () => void;
    /** Renders the panel, and spreads the given attributes on it. */
    panel: Snippet<[HTMLAttributes<HTMLElement>]>;
  }

  let { onclose, panel }: Props = $props();

  function sparingToasts(event: PointerEvent): void {
    if (event.target instanceof Element && event.target.closest('[data-toasts]')) {
      event.preventDefault();
    }
  }

  onMount(() => onBackGesture(() => onclose()));
</script>

<Dialog.Root bind:open={() => true, () => onclose()}>
  <Dialog.Portal>
    <Dialog.Overlay>
      {#snippet child({ props })}<div {...props} class="scrim"></div>{/snippet}
    </Dialog.Overlay>
    <Dialog.Content preventScroll={false} onInteractOutside={sparingToasts}>
      {#snippet child({ props })}{@render panel(props)}{/snippet}
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
  .scrim {
    position: fixed;
    inset: 0;
    z-index: var(--layer-dialog);
    background: var(--scrim);
    transition: opacity var(--ease);

    @starting-style {
      opacity: 0;
    }
  }
</style>
