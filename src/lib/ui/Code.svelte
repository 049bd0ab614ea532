<!-- @component Text that shows at once and gains colour when the highlighter has loaded. -->
<script lang="ts">
  let { code, language }: { code: string; language?: string } = $props();

  /** Longer text would hold up the page, and stays plain. */
  const MOST_HIGHLIGHTED_CHARS = 30_000;

  let highlighter = $state.raw<typeof import('./highlighter')>();
  const wantsColour = $derived(!!language && code.length <= MOST_HIGHLIGHTED_CHARS);

  $effect(() => {
    if (!wantsColour) return;
    import('./highlighter').then(
      (loaded) => (highlighter = loaded),
      // Offline with nothing cached, plain text serves as well.
      () => undefined,
    );
  });

  function fill(element: HTMLElement): void {
    const coloured = wantsColour && language ? highlighter?.highlight(code, language) : undefined;
    element.replaceChildren(coloured ?? code);
  }
</script>

<code {@attach fill}></code>

<style>
  code {
    display: block;
    width: fit-content;
  }

  code :global {
    .hljs-keyword,
    .hljs-doctag,
    .hljs-meta,
    .hljs-name,
    .hljs-selector-tag {
      color: var(--code-keyword);
    }

    .hljs-string,
    .hljs-regexp,
    .hljs-addition {
      color: var(--code-string);
    }

    .hljs-number,
    .hljs-literal,
    .hljs-symbol,
    .hljs-variable,
    .hljs-type {
      color: var(--code-number);
    }

    .hljs-title,
    .hljs-section,
    .hljs-attr,
    .hljs-attribute,
    .hljs-built_in,
    .hljs-selector-class {
      color: var(--code-name);
    }

    .hljs-comment,
    .hljs-quote {
      color: var(--code-comment);
    }

    .hljs-deletion {
      color: var(--danger);
    }
  }
</style>
