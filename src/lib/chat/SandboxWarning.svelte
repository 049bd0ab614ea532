<script lang="ts">
  import type { ToolStatus } from '#protocol/tools';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';

  const status = new Remote<ToolStatus>('/api/tools/status', 'settings');
  const sandbox = $derived(status.value?.sandbox);
  let isDismissed = $state(false);
</script>

{#if sandbox && !sandbox.works && !isDismissed}
  <Callout tone="warning" data-testid="sandbox-warning">
    <p><strong>No sandbox, so every command asks first.</strong> {sandbox.detail}</p>
    {#if sandbox.fix}
      <div><CodeBlock caption="Run this on the server, then restart" code={sandbox.fix} /></div>
    {/if}
    {#snippet actions()}
      <Button size="sm" onclick={() => (isDismissed = true)}>Hide</Button>
    {/snippet}
  </Callout>
{/if}

<style>
  div {
    margin-top: var(--space-2);
  }
</style>
