<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';

  interface Props extends ComponentProps<typeof Dialog> {
    /** The verb on the button that goes ahead. */
    confirm: string;
    variant?: 'danger' | 'primary';
    onconfirm: () => Promise<unknown>;
  }

  let { confirm, variant = 'danger', onconfirm, ...dialog }: Props = $props();

  function goAhead(): Promise<unknown> {
    const work = onconfirm();
    dialog.onclose();
    return work;
  }
</script>

<Dialog {...dialog}>
  {#snippet actions()}
    <Button onclick={dialog.onclose}>Cancel</Button>
    <Button {variant} onclick={goAhead}>{confirm}</Button>
  {/snippet}
</Dialog>
