<script lang="ts">
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';

  interface Props {
    title: string;
    description: string;
    /** The verb on the button that goes ahead. */
    confirm: string;
    danger?: boolean;
    onconfirm: () => void;
    /** Called after either answer. */
    onclose: () => void;
    children?: Snippet;
  }

  let {
    title,
    description,
    confirm,
    danger = false,
    onconfirm,
    onclose,
    children,
  }: Props = $props();

  function goAhead(): void {
    onconfirm();
    onclose();
  }
</script>

<Dialog {title} {description} {onclose} {children}>
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant={danger ? 'danger' : 'primary'} onclick={goAhead}>{confirm}</Button>
  {/snippet}
</Dialog>
