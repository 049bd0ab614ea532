<script lang="ts">
  import '$lib/ui/base.css';
  import type { Snippet } from 'svelte';
  import Toaster from '$lib/ui/Toaster.svelte';

  let { children }: { children: Snippet } = $props();
</script>

{@render children()}
<Toaster />
