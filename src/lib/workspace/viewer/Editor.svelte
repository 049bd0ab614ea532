<!-- @component Takes its text once: from then on the editor is the one that knows it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { mountEditor, type EditorOptions } from './editor';

  let options: EditorOptions = $props();
</script>

<div {@attach (host) => untrack(() => mountEditor(host, options))}></div>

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
