<!-- @component A textarea as tall as its text: an unseen copy of the text sets the height. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from 'svelte/elements';

  interface Props extends HTMLTextareaAttributes {
    value: string;
    element?: HTMLTextAreaElement;
    monospace?: boolean;
  }

  let { value = $bindable(), element = $bindable(), monospace, ...rest }: Props = $props();

  /** More than enough to reach the greatest height. */
  const MEASURED_CHARS = 4000;
</script>

<div class={{ monospace }} data-text="{value.slice(0, MEASURED_CHARS)} ">
  <textarea bind:this={element} bind:value rows="1" dir="auto" {...rest}></textarea>
</div>

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    font-size: var(--text-lg);
    line-height: 1.5rem;
  }

  .monospace {
    font-family: var(--font-mono);
  }

  div::after,
  textarea {
    grid-area: 1 / 1;
    max-height: min(20rem, 32cqh);
    padding: 14px var(--space-4) 6px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  div::after {
    content: attr(data-text);
    overflow: hidden;
    visibility: hidden;
  }

  textarea {
    border: 0;
    outline: none;
    background: none;
    resize: none;
  }
</style>
