<!-- @component A modal panel at the screen's edge. Its content brings a heading and a way to close. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Overlay from './Overlay.svelte';

  interface Props {
    label: string;
    side?: 'left' | 'right';
    onclose: () => void;
    children: Snippet;
  }

  let { label, side = 'right', onclose, children }: Props = $props();
</script>

<Overlay {onclose}>
  {#snippet panel(attributes)}
    <!-- A link in it takes over the sheet's entry in the history. -->
    <div {...attributes} class={['sheet', side]} aria-label={label} data-sveltekit-replacestate>
      {@render children()}
    </div>
  {/snippet}
</Overlay>

<style>
  .sheet {
    position: fixed;
    inset-block: 0;
    z-index: var(--layer-dialog);
    display: flex;
    flex-direction: column;
    padding-block: env(safe-area-inset-top) env(safe-area-inset-bottom);
    outline: none;
    background: var(--bg);
    box-shadow: var(--shadow-lg);
    transition: translate var(--ease);
  }

  .left {
    left: 0;
    width: min(20rem, 86%);

    @starting-style {
      translate: -100%;
    }
  }

  .right {
    right: 0;
    width: 100%;

    @starting-style {
      translate: 100%;
    }
  }
</style>
