<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { McpServerList } from '#protocol/mcp';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import McpServer from './McpServer.svelte';

  const ROUTE = '/api/mcp/servers';
  const EXAMPLE = '{ "mcpServers": {\n  "notes": { "url": "https://example.org/mcp" }\n} }';
  const list = new Remote<McpServerList>(ROUTE, 'settings');
  let text = $state('');
  const attempt = new Attempt();

  async function add(): Promise<void> {
    await api(ROUTE, { body: { text } });
    text = '';
  }
</script>

<Group
  title="MCP servers"
  about="Their tools join the agent's own. They act outside the sandbox and cannot be undone, so each call asks you first."
>
  <Answer of={list}>
    {#snippet children({ problem, servers })}
      {#if problem}<Rows><Row title={problem} icon={CircleAlert} tone="danger" /></Rows>{/if}
      {#each servers as server (server.name)}
        <McpServer {server} route="{ROUTE}/{encodeURIComponent(server.name)}" />
      {/each}
    {/snippet}
  </Answer>
  <form {...attempt.onSubmit(add)}>
    <textarea
      class="input"
      aria-label="Servers to add, as JSON"
      placeholder={EXAMPLE}
      rows="3"
      required
      autocapitalize="none"
      spellcheck="false"
      bind:value={text}></textarea>
    {#if attempt.failure}<p class="text-danger small" role="alert">{attempt.failure}</p>{/if}
    <Button type="submit" busy={attempt.isBusy}>Add server</Button>
  </form>
</Group>

<style>
  form {
    display: grid;
    justify-items: end;
    gap: var(--space-2);
  }

  textarea {
    font-family: var(--font-mono);
  }

  p {
    justify-self: start;
  }
</style>
