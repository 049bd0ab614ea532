<script lang="ts">
  import { Attempt } from './attempt.svelte';
  import FormDialog from './FormDialog.svelte';
  import TextField from './TextField.svelte';

  interface Props {
    title: string;
    label: string;
    name: string;
    maxlength: number;
    rename: (name: string) => Promise<unknown>;
    onclose: () => void;
  }

  let { title, name, rename, onclose, ...field }: Props = $props();
  const attempt = new Attempt();
  // svelte-ignore state_referenced_locally (a rename from elsewhere must not replace what is typed)
  let typed = $state(name);
  const submit = (): Promise<void> => rename(typed.trim()).then(onclose);
</script>

<FormDialog {title} verb="Rename" disabled={!typed.trim()} {attempt} {submit} {onclose}>
  <TextField
    {...field}
    hideLabel
    error={attempt.failure}
    bind:value={typed}
    onfocus={(event) => event.currentTarget.select()}
  />
</FormDialog>
