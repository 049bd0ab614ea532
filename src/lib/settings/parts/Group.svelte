<!-- @component One topic of a section: its heading, a line on what it is for, and its controls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { title, about, children }: { title: string; about?: string; children: Snippet } = $props();
  const id = $props.id();
</script>

<div class="group stack" role="group" aria-labelledby={id}>
  <div>
    <h3 {id}>{title}</h3>
    {#if about}<p class="muted small">{about}</p>{/if}
  </div>
  {@render children()}
</div>

<style>
  .group {
    gap: var(--space-3);
  }

  p {
    margin-top: 2px;
  }
</style>
