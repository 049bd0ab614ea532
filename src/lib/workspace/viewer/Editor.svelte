<!-- @component While editing, it takes its text once: from then on it is the one that knows it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { mountEditor, showText, type EditorOptions } from './editor';

  let options: EditorOptions = $props();

  function mount(host: HTMLElement): () => void {
    const view = untrack(() => mountEditor(host, options));
    $effect(() => {
      if (view.state.readOnly) showText(view, options.text);
    });
    return () => view.destroy();
  }
</script>

<div {@attach mount}></div>

<style>
  div {
    flex: 1;
    min-height: 0;
    font-size: 0.8125rem;
  }

  /* iOS zooms in on a field with smaller text. */
  @media (pointer: coarse) {
    div:has(:global([contenteditable='true'])) {
      font-size: var(--text-lg);
    }
  }
</style>
