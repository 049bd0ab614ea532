<!-- @component Edits a text that the server holds, and stays open with the reason if it will not do. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import FormDialog from '$lib/ui/FormDialog.svelte';

  interface Props {
    title: string;
    description: string;
    load: () => Promise<string>;
    save: (text: string) => Promise<unknown>;
    onclose: () => void;
  }

  let { load, save, ...dialog }: Props = $props();
  let text = $state<string>();
  const attempt = new Attempt();
  const submit = (): Promise<void> => save(text ?? '').then(dialog.onclose);

  onMount(() => attempt.run(async () => (text = await load())));
</script>

<FormDialog {...dialog} size="md" disabled={text === undefined} {attempt} {submit}>
  <textarea
    class="input"
    aria-label={dialog.title}
    rows="14"
    readonly={text === undefined}
    bind:value={text}></textarea>
  {#if attempt.failure}<p class="text-danger small" role="alert">{attempt.failure}</p>{/if}
</FormDialog>
