<script lang="ts">
  import { formatCount } from '#protocol/format';
  import Button from '$lib/ui/Button.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { useIntake } from './intake.svelte';

  const intake = useIntake();
  const skipped = $derived(intake.skipped ?? []);
  const reasons = $derived(new Set(skipped.map((item) => item.message)));

  function pathsSkippedFor(reason: string): string[] {
    return skipped.filter((item) => item.message === reason).map((item) => item.path);
  }

  function close(): void {
    intake.skipped = undefined;
  }

  function openSetting(): void {
    close();
    intake.openExtensionSetting();
  }
</script>

<Dialog size="md" title="Skipped {formatCount(skipped.length, 'file')}" onclose={close}>
  {#each reasons as reason (reason)}
    <CodeBlock caption={reason} code={pathsSkippedFor(reason).join('\n')} />
  {/each}
  {#snippet actions()}
    <Button onclick={openSetting}>Allowed extensions</Button>
    <Button variant="primary" onclick={close}>Done</Button>
  {/snippet}
</Dialog>
