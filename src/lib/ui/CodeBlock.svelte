<script lang="ts">
  import Code from './Code.svelte';
  import CopyButton from './CopyButton.svelte';
  import { EndFollower } from './end-follower.svelte';

  interface Props {
    code: string;
    language?: string;
    /** Heads the block. Without one, the copy button sits beside the code. */
    caption?: string;
    /** Keeps the last line in view as the text grows. */
    followsEnd?: boolean;
  }

  let { code, language, caption, followsEnd }: Props = $props();
  const follower = new EndFollower();
</script>

<div class={['block', { captioned: caption }]}>
  {#if caption}<span class="caption truncate muted">{caption}</span>{/if}
  <div class="copy"><CopyButton text={code} label="Copy code" /></div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <pre tabindex="0" {@attach followsEnd && follower.attach}><Code {code} {language} /></pre>
</div>

<style>
  .block {
    display: grid;
    grid-template: 'code copy' / minmax(0, 1fr) auto;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--bg-subtle);
  }

  .captioned {
    grid-template-areas: 'caption copy' 'code code';
  }

  .caption {
    grid-area: caption;
    align-self: center;
    padding-left: 14px;
    font-size: var(--text-xs);
  }

  .copy {
    display: flex;
    grid-area: copy;
    padding: var(--space-1);
  }

  pre {
    grid-area: code;
    align-self: center;
    max-height: var(--code-height, none);
    padding: var(--space-2) 14px;
    overflow: auto;
    border-radius: var(--radius-lg);
    outline-offset: -2px;
    font-size: 0.8125rem;
    line-height: 1.6;
    tab-size: 4;
  }

  .captioned pre {
    padding-block: 0 var(--space-3);
  }
</style>
