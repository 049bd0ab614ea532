<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import { copyText } from './clipboard';
  import IconButton from './IconButton.svelte';

  interface Props {
    text: string | (() => string);
    /** The same with its formatting, for programs that take that. */
    html?: () => string;
    label?: string;
  }

  let { text, html, label = 'Copy' }: Props = $props();

  const CONFIRMATION_MS = 1500;
  let copied = $state(false);

  async function copy(): Promise<void> {
    await copyText(typeof text === 'string' ? text : text(), html?.());
    copied = true;
    setTimeout(() => (copied = false), CONFIRMATION_MS);
  }
</script>

<IconButton
  size="sm"
  icon={copied ? Check : Copy}
  label={copied ? 'Copied' : label}
  onclick={copy}
/>
