<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Package from '@lucide/svelte/icons/package';
  import type { ToolkitStatus } from '#protocol/tools';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import Row from '$lib/ui/Row.svelte';

  let { toolkit }: { toolkit: ToolkitStatus } = $props();

  const contents = $derived.by(() => {
    const present = toolkit.packages.filter(({ version }) => version);
    const missing = toolkit.packages.filter(({ version }) => !version);
    const sentences = [
      missing.length > 0 &&
        `Installs when first needed: ${missing.map(({ name }) => name).join(', ')}.`,
      present.length > 0 &&
        `Has ${present.map(({ name, version }) => `${name} ${version}`).join(', ')}.`,
    ];
    return sentences.filter(Boolean).join(' ');
  });
  const look = $derived(
    (
      {
        installed: { title: 'The Python toolkit is ready', icon: CircleCheck, tone: 'success' },
        missing: { title: 'The Python toolkit is not installed yet', icon: Package },
        installing: { title: 'Installing the Python toolkit', icon: Package },
        failed: { title: 'The Python toolkit did not install', icon: CircleAlert, tone: 'danger' },
      } as const
    )[toolkit.state],
  );

  const install = (): Promise<void> => api('/api/tools/toolkit', { method: 'POST' });
</script>

<Row {...look} detail={toolkit.detail ?? contents}>
  {#if toolkit.state !== 'installed'}
    <Button size="sm" busy={toolkit.state === 'installing'} onclick={install}>
      {toolkit.state === 'failed' ? 'Try again' : 'Install'}
    </Button>
  {/if}
</Row>
