<script lang="ts">
  let { src, name, onerror }: { src: string; name: string; onerror: () => void } = $props();
</script>

<div><img {src} alt={name} {onerror} /></div>

<style>
  div {
    display: flex;
    flex: 1;
    align-items: center;
    justify-content: center;
    min-height: 0;
    padding: var(--space-4);
    background: var(--bg-subtle);
  }

  /* Light in both themes: a transparent chart is usually drawn in black. */
  img {
    max-width: 100%;
    max-height: 100%;
    background: repeating-conic-gradient(#fff 0 25%, #f0f0f0 0 50%) 0 0 / 16px 16px;
    box-shadow: var(--shadow-sm);
  }
</style>
