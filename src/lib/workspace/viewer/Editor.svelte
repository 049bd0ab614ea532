<!-- @component While editing, it takes its text once: from then on it is the one that knows it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { mountEditor, selectedIn, showStops, showText, type EditorOptions } from './editor';
  import type { Stop } from './office/stops';
  import { useSelection } from './pointing.svelte';

  let options: EditorOptions & { stops?: Stop[]; current?: Stop } = $props();

  let view: ReturnType<typeof mountEditor>;
  const selectable = useSelection((range) => selectedIn(view, range));

  function mount(host: HTMLElement): () => void {
    view = untrack(() => mountEditor(host, options));
    $effect(() => {
      if (view.state.readOnly) showText(view, options.text);
    });
    $effect(() => showStops(view, options.stops ?? [], options.current));
    return () => view.destroy();
  }
</script>

<div {@attach mount} {@attach !options.onchange && selectable}></div>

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
