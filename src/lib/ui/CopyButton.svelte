<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import { copyText } from './clipboard';
  import IconButton from './IconButton.svelte';
  import { toast } from './toasts.svelte';

  let { text, label = 'Copy' }: { text: string; label?: string } = $props();

  const CONFIRMATION_MS = 1500;
  let copied = $state(false);

  async function copy(): Promise<void> {
    await copyText(text);
    copied = true;
    setTimeout(() => (copied = false), CONFIRMATION_MS);
  }
</script>

<IconButton
  size="sm"
  icon={copied ? Check : Copy}
  label={copied ? 'Copied' : label}
  onclick={() => copy().catch(toast.error)}
/>
