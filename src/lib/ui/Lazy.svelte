<!-- @component Renders a component whose code is fetched on demand, or says why it could not be. -->
<script lang="ts" generics="Loaded">
  import { onMount, type Snippet } from 'svelte';
  import { toast } from './toasts.svelte';

  interface Props {
    load: () => Promise<{ default: Loaded }>;
    children: Snippet<[Loaded]>;
  }

  let { load, children }: Props = $props();
  let loaded = $state.raw<Loaded>();

  onMount(async () => {
    try {
      loaded = (await load()).default;
    } catch {
      toast.error('This part of the app could not be loaded. Check the connection, then reload.', {
        action: { label: 'Reload', run: () => location.reload() },
      });
    }
  });
</script>

{#if loaded}{@render children(loaded)}{/if}
