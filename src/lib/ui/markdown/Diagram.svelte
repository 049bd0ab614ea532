<!-- @component A Mermaid diagram. Its source shows until it is drawn, on a tap, and if it cannot be. -->
<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import Button from '../Button.svelte';
  import CodeBlock from '../CodeBlock.svelte';
  import type { Drawing } from './diagrams';

  let { source }: { source: string } = $props();

  const dark = new MediaQuery('prefers-color-scheme: dark');
  let drawing = $state.raw<Drawing>();
  let problem = $state<string>();
  let showsSource = $state(false);

  $effect(() => {
    const [wanted, isDark] = [source, dark.current];
    let isCurrent = true;
    import('./diagrams')
      .then(({ draw }) => draw(wanted, isDark))
      .then(
        (result) => isCurrent && ([drawing, problem] = [result, undefined]),
        // An error from Mermaid's frame is no instance of this page's `Error`.
        (error: Error) => isCurrent && ([drawing, problem] = [undefined, error.message]),
      );
    return () => (isCurrent = false);
  });
</script>

<div data-testid="diagram">
  {#if drawing && !showsSource}
    {const { url, width, height } = $derived(drawing)}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
    <div class="drawing" tabindex="0">
      <!-- It shrinks to fit only as far as its text can be read. -->
      <img src={url} {width} {height} style:min-width="{width * 0.6}px" alt="Diagram: {source}" />
    </div>
  {:else}
    <CodeBlock code={source} caption="mermaid" />
  {/if}
  <div class="foot muted" data-no-copy>
    {#if drawing}
      <Button variant="ghost" size="sm" onclick={() => (showsSource = !showsSource)}>
        {showsSource ? 'Show diagram' : 'Show source'}
      </Button>
    {:else if problem}
      Not drawn: {problem.split(/:?\n| matching given/, 1)[0]}
    {/if}
  </div>
</div>

<style>
  .drawing {
    padding: var(--space-3);
    overflow-x: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
  }

  img {
    display: block;
    max-width: 100%;
    height: auto;
    margin-inline: auto;
  }

  .foot {
    font-size: var(--text-sm);
    text-align: end;
  }
</style>
