<!-- @component Edits a text that the server holds, and stays open with the reason if it will not do. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { messageOf } from '#protocol/errors';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';

  interface Props {
    title: string;
    description: string;
    load: () => Promise<string>;
    save: (text: string) => Promise<unknown>;
    onclose: () => void;
  }

  let { title, description, load, save, onclose }: Props = $props();
  let text = $state<string>();
  let error = $state<string>();
  let busy = $state(false);

  onMount(() => {
    load().then(
      (loaded) => (text = loaded),
      (cause) => (error = messageOf(cause)),
    );
  });

  async function submit(): Promise<void> {
    busy = true;
    error = await save(text ?? '').then(() => undefined, messageOf);
    busy = false;
    if (!error) onclose();
  }
</script>

<Dialog {title} {description} size="md" {onclose}>
  <textarea aria-label={title} rows="14" readonly={text === undefined} bind:value={text}></textarea>
  {#if error}<p role="alert">{error}</p>{/if}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" {busy} disabled={text === undefined} onclick={submit}>Save</Button>
  {/snippet}
</Dialog>

<style>
  textarea {
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-md);
    background: var(--bg-raised);
    color: inherit;
    font: inherit;
    font-size: 1rem;
    resize: none;
  }

  p {
    color: var(--danger);
  }
</style>
