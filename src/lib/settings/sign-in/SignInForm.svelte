<script lang="ts">
  import type { Health } from '#protocol/access';
  import { api } from '$lib/session/api';
  import { useSession } from '$lib/session/session.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Group from '../parts/Group.svelte';
  import InlineForm from '../parts/InlineForm.svelte';
  import { codeInLink, signIn } from './sign-in';

  const session = useSession();
  const health = api<Health>('/api/health');
</script>

<Group
  title="Enter a pairing code"
  about="A device that is signed in makes one under Settings, Devices."
>
  <InlineForm
    label="Pairing code"
    placeholder="XXXX-XXXX"
    autocomplete="one-time-code"
    verb="Sign in"
    variant="primary"
    submit={(typed) => signIn(codeInLink(typed) ?? typed, session.commands)}
  />
</Group>

<Group
  title="Or get a new link"
  about="Run this on the server, with the folder that holds .agents/. Holdall needs no restart."
>
  {#await health then { linkCommand }}
    <CodeBlock code={linkCommand} />
  {:catch}
    <CodeBlock code="holdall link --dir FOLDER" />
  {/await}
</Group>
