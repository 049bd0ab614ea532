<script lang="ts">
  import Dialog from '$lib/ui/Dialog.svelte';
  import TurnList from './TurnList.svelte';

  let { onclose }: { onclose: () => void } = $props();
</script>

<Dialog title="History" size="md" {onclose}><TurnList /></Dialog>
