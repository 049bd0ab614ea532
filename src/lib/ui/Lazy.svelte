<!-- @component Fetches a component on demand and gives it the other props, or says why it could not. -->
<script lang="ts" generics="Props extends object">
  import { onMount, type Component } from 'svelte';
  import { toast } from './toasts.svelte';

  /** The props of a component that has none are `Record<string, never>`, which would forbid `load`. */
  type Passed = NoInfer<string extends keyof Props ? object : Props>;

  let { load, ...props }: { load: () => Promise<{ default: Component<Props> }> } & Passed =
    $props();
  let Loaded = $state.raw<Component<Props>>();

  onMount(async () => {
    try {
      Loaded = (await load()).default;
    } catch {
      toast.error('This part of the app could not be loaded. Check the connection, then reload.', {
        action: { label: 'Reload', run: () => location.reload() },
      });
    }
  });
</script>

{#if Loaded}<Loaded {...props as unknown as Props} />{/if}
