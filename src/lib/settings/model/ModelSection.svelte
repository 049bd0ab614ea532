<script lang="ts">
  import type { ModelStatus } from '#protocol/model';
  import { Remote } from '$lib/session/remote.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import ModelFields from './ModelFields.svelte';

  const model = new Remote<ModelStatus>('/api/model', 'settings');
</script>

<Group
  title="Model"
  about="Your messages, and what the agent reads from your files, go to this address and no other."
>
  <Answer of={model}>
    {#snippet children(status)}<ModelFields {status} />{/snippet}
  </Answer>
</Group>
