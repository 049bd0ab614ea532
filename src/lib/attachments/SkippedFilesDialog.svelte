<script lang="ts">
  import { formatCount } from '#protocol/format';
  import { groupBy } from '#protocol/group-by';
  import Button from '$lib/ui/Button.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { useIntake } from './intake.svelte';

  const intake = useIntake();
  const skipped = $derived(intake.skipped ?? []);

  function close(): void {
    intake.skipped = undefined;
  }

  function openSetting(): void {
    close();
    intake.openExtensionSetting();
  }
</script>

<Dialog size="md" title="Skipped {formatCount(skipped.length, 'file')}" onclose={close}>
  {#each groupBy(skipped, ({ message }) => message) as [reason, items] (reason)}
    <CodeBlock caption={reason} code={items.map(({ path }) => path).join('\n')} />
  {/each}
  {#snippet actions()}
    <Button onclick={openSetting}>Allowed extensions</Button>
    <Button variant="primary" onclick={close}>Done</Button>
  {/snippet}
</Dialog>
