<!-- @component One field and its button. A refusal shows under the field, which keeps its text. -->
<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import { messageOf } from '#protocol/errors';
  import Button from '$lib/ui/Button.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  interface Props extends ComponentProps<typeof TextField> {
    verb: string;
    variant?: 'primary' | 'secondary';
    submit: (value: string) => Promise<void>;
  }

  let { verb, variant, submit, value = $bindable(''), ...field }: Props = $props();
  let busy = $state(false);
  let error = $state<string>();

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    busy = true;
    error = await submit(value.trim()).then(() => undefined, messageOf);
    busy = false;
  }
</script>

<form {onsubmit} oninput={() => (error = undefined)}>
  <TextField
    hideLabel
    required
    autocapitalize="none"
    spellcheck={false}
    {...field}
    {error}
    bind:value
  />
  <Button type="submit" {variant} {busy} disabled={field.disabled ?? false}>{verb}</Button>
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: start;
    gap: var(--space-2);
  }
</style>
