<!-- @component The picked cell in full, under its table. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';

  let {
    text,
    remarks = [],
    onclose,
  }: { text: string; remarks?: string[]; onclose: () => void } = $props();
</script>

<div>
  <p role="status" dir="auto">
    {text}
    {#each remarks as remark, index (index)}<span class="muted">{remark}</span>{/each}
  </p>
  <CopyButton text={() => text} label="Copy cell" />
  <IconButton size="sm" icon={X} label="Close cell" onclick={onclose} />
</div>

<style>
  div {
    display: flex;
    flex: none;
    align-items: start;
    padding: 2px var(--space-2) 2px var(--space-4);
    border-top: 1px solid var(--border);
    font-size: var(--text-sm);
  }

  p {
    flex: 1;
    align-self: center;
    max-height: 9rem;
    overflow-y: auto;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  p span {
    display: block;
  }
</style>
