<script lang="ts">
  let { name, before, after }: { name: string; before?: string; after?: string } = $props();

  const sides = $derived([
    { src: before, caption: 'Before', alt: `The earlier version of ${name}` },
    { src: after, caption: 'After', alt: `This version of ${name}` },
  ]);
</script>

<div>
  {#each sides.filter(({ src }) => src) as { src, caption, alt } (src)}
    <figure>
      {#if before}<figcaption class="muted">{caption}</figcaption>{/if}
      <img {src} {alt} loading="lazy" />
    </figure>
  {/each}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr));
    gap: var(--space-2);
    padding: var(--space-2) var(--space-3);
  }

  img {
    max-width: 100%;
    max-height: 24rem;
    outline: 1px solid var(--border);
    background: #fff;
  }

  /* Room is kept for a slide, which takes seconds to draw. */
  img[src*='&page='] {
    width: 100%;
    aspect-ratio: auto 16 / 9;
    object-fit: contain;
  }
</style>
