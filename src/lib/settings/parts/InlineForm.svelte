<!-- @component One field and its button. A refusal shows under the field, which keeps its text. -->
<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Button from '$lib/ui/Button.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  interface Props extends ComponentProps<typeof TextField> {
    verb: string;
    variant?: 'primary' | 'secondary';
    submit: (value: string) => Promise<void>;
  }

  let { verb, variant, submit, value = $bindable(''), ...field }: Props = $props();
  const attempt = new Attempt();
</script>

<form {...attempt.onSubmit(() => submit(value.trim()))}>
  <TextField
    hideLabel
    required
    autocapitalize="none"
    spellcheck={false}
    {...field}
    error={attempt.failure}
    bind:value
  />
  <Button type="submit" {variant} busy={attempt.isBusy} disabled={field.disabled ?? false}>
    {verb}
  </Button>
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: start;
    gap: var(--space-2);
  }
</style>
