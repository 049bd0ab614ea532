<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import type { Snippet } from 'svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import type { Verdict } from './verdict';

  let { verdict, actions }: { verdict?: Verdict; actions?: Snippet } = $props();
</script>

<div role="status">
  {#if verdict}
    <Callout
      tone={verdict.tone}
      icon={verdict.tone === 'accent' ? CircleCheck : undefined}
      {actions}
      {@attach (callout) => callout.scrollIntoView({ block: 'nearest' })}
    >
      {verdict.text}
    </Callout>
  {/if}
</div>

<style>
  div {
    display: contents;
  }
</style>
