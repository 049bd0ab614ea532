<!-- @component Text with its matches marked. -->
<script lang="ts">
  import type { Snippet } from '#protocol/search/results';

  let { text, marks }: { text: string; marks: Snippet['marks'] } = $props();
</script>

{#each marks as [start, end], n (start)}{text.slice(marks[n - 1]?.[1], start)}<mark>
    {text.slice(start, end)}
  </mark>{/each}{text.slice(marks.at(-1)?.[1])}

<style>
  mark {
    background: none;
    color: var(--accent);
    font-weight: 600;
  }
</style>
