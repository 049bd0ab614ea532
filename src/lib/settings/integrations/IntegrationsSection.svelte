<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round';
  import type { Credential, IssuedToken, ServerInfo } from '#protocol/access';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Answer from '../parts/Answer.svelte';
  import CredentialList from '../parts/CredentialList.svelte';
  import Group from '../parts/Group.svelte';
  import InlineForm from '../parts/InlineForm.svelte';
  import McpServers from './McpServers.svelte';

  const ROUTE = '/api/tokens';
  const tokens = new Remote<Credential[]>(ROUTE, 'devices');
  const server = new Remote<ServerInfo>('/api/server');
  let name = $state('');
  let issued = $state.raw<IssuedToken>();

  const fresh = $derived(tokens.value?.some(({ id }) => id === issued?.id) ? issued : undefined);
  const header = $derived(`"Authorization: Bearer ${fresh?.token ?? 'TOKEN'}"`);

  async function issue(typed: string): Promise<void> {
    issued = await api<IssuedToken>(ROUTE, { body: { name: typed } });
    name = '';
    await tokens.refresh();
  }
</script>

<Answer of={tokens}>
  {#snippet children(credentials)}
    <McpServers />

    <Group
      title="Tokens"
      about="For scripts, iOS Shortcuts and MCP clients. A token reads and changes your files and runs tools, but cannot change settings or answer approvals."
    >
      <CredentialList
        {credentials}
        route={ROUTE}
        icon={KeyRound}
        consequence="Whatever uses this token stops working at once."
      />
      <InlineForm
        label="Token name"
        placeholder="What it is for"
        maxlength={100}
        verb="Create token"
        submit={issue}
        bind:value={name}
      />
      {#if fresh}
        <CodeBlock caption="Copy it now: it is not shown again" code={fresh.token} />
      {/if}
    </Group>

    <Answer of={server}>
      {#snippet children({ url })}
        <Group
          title="Bring your own agent"
          about="Any MCP client can use Holdall's tools at {url}/mcp. {fresh
            ? 'These lines hold your new token.'
            : 'Create a token to fill in these lines.'}"
        >
          <CodeBlock
            caption="Claude Code"
            code={`claude mcp add --transport http holdall ${url}/mcp \\\n  --header ${header}`}
          />
          <CodeBlock
            caption="Upload from a script"
            code={`curl "${url}/api/uploads?name=report.pdf" --data-binary @report.pdf \\\n  --header ${header}`}
          />
        </Group>
      {/snippet}
    </Answer>
  {/snippet}
</Answer>
