<script lang="ts">
  import { untrack } from 'svelte';
  import { api } from '$lib/session/api';
  import Dialog from '$lib/ui/Dialog.svelte';
  import InlineForm from './InlineForm.svelte';

  let { url, name, onclose }: { url: string; name: string; onclose: () => void } = $props();
</script>

<Dialog title="Rename {name}" {onclose}>
  <InlineForm
    label="Name"
    value={untrack(() => name)}
    maxlength={100}
    verb="Rename"
    variant="primary"
    onfocus={(event) => event.currentTarget.select()}
    submit={(typed) => api(url, { method: 'PATCH', body: { name: typed } }).then(onclose)}
  />
</Dialog>
