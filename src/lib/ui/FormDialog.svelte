<!-- @component Fields over Cancel and one button. Closing it after `submit` is the caller's to do. -->
<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import { Attempt } from './attempt.svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';

  interface Props extends ComponentProps<typeof Dialog> {
    verb?: string;
    disabled?: boolean;
    /** For a caller that shows the failure. */
    attempt?: Attempt;
    submit: () => unknown;
  }

  let {
    verb = 'Save',
    disabled,
    attempt = new Attempt(),
    submit,
    children,
    ...dialog
  }: Props = $props();
  const id = $props.id();
</script>

<Dialog {...dialog}>
  <form {id} style:display="contents" {...attempt.onSubmit(submit)}>{@render children?.()}</form>
  {#snippet actions()}
    <Button onclick={dialog.onclose}>Cancel</Button>
    <Button type="submit" form={id} variant="primary" busy={attempt.isBusy} {disabled}>
      {verb}
    </Button>
  {/snippet}
</Dialog>
