<!-- @component Asks for a name or path, and stays open with the reason if it will not do. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { messageOf } from '#protocol/errors';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  interface Props {
    title: string;
    label: string;
    value?: string;
    hint?: string;
    placeholder?: string;
    verb: string;
    submit: (typed: string) => Promise<void>;
    onclose: () => void;
    children?: Snippet<[typed: string, choose: (value: string) => void]>;
  }

  let { title, value = '', verb, submit, onclose, children, ...field }: Props = $props();

  const id = $props.id();
  let element = $state<HTMLInputElement>();
  let error = $state<string>();
  let isBusy = false;

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await submit(value);
      onclose();
    } catch (cause) {
      error = messageOf(cause);
      element?.focus();
    } finally {
      isBusy = false;
    }
  }

  function choose(chosen: string): void {
    value = chosen;
    error = undefined;
  }

  /** Typing replaces the name and leaves its extension. */
  $effect(() => {
    const dot = element?.value.lastIndexOf('.') ?? 0;
    element?.setSelectionRange(0, dot > 0 ? dot : element.value.length);
  });
</script>

<Dialog {title} {onclose}>
  <form {id} {onsubmit}>
    <TextField
      {...field}
      bind:value
      bind:element
      {error}
      autocapitalize="off"
      spellcheck={false}
      oninput={() => (error = undefined)}
    />
  </form>
  {@render children?.(value, choose)}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" type="submit" form={id}>{verb}</Button>
  {/snippet}
</Dialog>
