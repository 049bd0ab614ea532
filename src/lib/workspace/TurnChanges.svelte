<!-- @component What a turn created, changed and deleted, with Undo. Loads with the first such turn. -->
<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import type Turn from './turn/Turn.svelte';

  let props: ComponentProps<typeof Turn> = $props();
</script>

<Lazy load={() => import('./turn/Turn.svelte')}>
  {#snippet children(Loaded)}<Loaded {...props} />{/snippet}
</Lazy>
