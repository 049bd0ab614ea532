<!-- @component A name or path that is cut in the middle, as its end tells versions and kinds apart. -->
<script lang="ts">
  let { name }: { name: string } = $props();

  /** Short names fit everywhere, and a tree mounts many of them in each frame of a scroll. */
  const LONGEST_WHOLE = 20;
  /** Ten characters or so, from one that no mark or joiner ties to the one before. */
  const END = /(?<!\u200d)[^\p{M}\p{Emoji_Modifier}\u200d].{0,9}$/su;

  const cut = $derived(name.length > LONGEST_WHOLE ? name.search(END) : -1);
</script>

{#if cut > 0}
  <!-- The label keeps it one word for a screen reader. -->
  <span class="parts" dir="auto" aria-label={name}>
    <span class="start">{name.slice(0, cut)}</span><span>{name.slice(cut)}</span>
  </span>
{:else}
  {name}
{/if}

<style>
  .parts {
    display: flex;
    white-space: pre;
  }

  .start {
    overflow: hidden;
    text-overflow: ellipsis;
  }
</style>
