<!-- @component The viewer's scrolling area, which a keyboard can reach. -->
<script lang="ts">
  import type { HTMLAttributes } from 'svelte/elements';

  let { children, ...rest }: HTMLAttributes<HTMLDivElement> = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<div role="group" aria-label="Content" tabindex="0" {...rest}>{@render children?.()}</div>

<style>
  div {
    flex: 1;
    min-height: 0;
    overflow: auto;
    outline-offset: -2px;
    overscroll-behavior: contain;
  }

  div :global(::highlight(stop)) {
    background: rgb(255 190 0 / 0.25);
  }

  div :global(::highlight(current-stop)) {
    background: #ffd666;
    color: #000;
  }
</style>
