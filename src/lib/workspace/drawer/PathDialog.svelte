<!-- @component Asks for a name or path, and stays open with the reason if it will not do. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import FormDialog from '$lib/ui/FormDialog.svelte';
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

  const attempt = new Attempt();
  let element = $state<HTMLInputElement>();

  function choose(chosen: string): void {
    value = chosen;
    attempt.failure = undefined;
  }

  $effect(() => void (attempt.failure && element?.focus()));

  /** Typing replaces the name and leaves its extension. */
  $effect(() => {
    const dot = element?.value.lastIndexOf('.') ?? 0;
    element?.setSelectionRange(0, dot > 0 ? dot : element.value.length);
  });
</script>

<FormDialog {title} {verb} {attempt} submit={() => submit(value).then(onclose)} {onclose}>
  <TextField
    {...field}
    bind:value
    bind:element
    error={attempt.failure}
    autocapitalize="off"
    spellcheck={false}
  />
  {@render children?.(value, choose)}
</FormDialog>
