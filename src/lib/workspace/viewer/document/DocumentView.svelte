<!-- @component What the server read from a file that no browser shows by itself. -->
<script lang="ts">
  import { parseMark } from '#protocol/document-marks';
  import type { Place } from '#protocol/place';
  import SheetsView from '../table/SheetsView.svelte';
  import ProseView from './ProseView.svelte';

  let props: { path: string; markdown: string; place?: Place } = $props();

  const isWorkbook = $derived(parseMark(props.markdown.split('\n', 1)[0] ?? '')?.kind === 'sheet');
  const View = $derived(isWorkbook ? SheetsView : ProseView);
</script>

<View {...props} />
