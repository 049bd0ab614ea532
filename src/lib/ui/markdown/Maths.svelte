<!-- @component A formula. It shows as it was written until KaTeX has loaded, and if that cannot read it. -->
<script lang="ts">
  import type { MathsToken } from './maths-syntax';

  let { token }: { token: MathsToken } = $props();
  const { raw, tex, isDisplay } = $derived(token);

  let typesetter = $state.raw<typeof import('./typesetter')>();
  import('./typesetter').then(
    (loaded) => (typesetter = loaded),
    // Offline with nothing cached, the source serves.
    () => undefined,
  );

  function fill(element: HTMLElement): void {
    if (!typesetter?.typeset(tex, isDisplay, element)) element.replaceChildren(raw);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<span
  class={{ 'display scrolls-sideways': isDisplay }}
  tabindex={isDisplay ? 0 : undefined}
  {@attach fill}
></span>

<style>
  .display {
    display: block;
  }

  span :global(.katex) {
    position: relative;
    font-size: 1.15em;
    overflow-wrap: normal;
  }
</style>
