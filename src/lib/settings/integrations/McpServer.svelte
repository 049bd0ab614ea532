<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleOff from '@lucide/svelte/icons/circle-off';
  import Hourglass from '@lucide/svelte/icons/hourglass';
  import { formatCount } from '#protocol/format';
  import type { McpServerChange, McpServerStatus } from '#protocol/mcp';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import { toast } from '$lib/ui/toasts.svelte';

  let { server, route }: { server: McpServerStatus; route: string } = $props();

  const LOOKS = {
    off: { label: 'Off', icon: CircleOff, tone: 'neutral' },
    starting: { label: 'Starting', icon: Hourglass, tone: 'neutral' },
    ready: { label: 'Ready', icon: CircleCheck, tone: 'success' },
    failed: { label: 'Failed', icon: CircleAlert, tone: 'danger' },
  } as const;

  const { label, icon, tone } = $derived(LOOKS[server.state]);
  const isOff = $derived(server.state === 'off');
  const toolsOn = $derived(server.tools.filter(({ isOn }) => isOn));
  const tokens = $derived(toolsOn.reduce((sum, tool) => sum + tool.tokens, 0));
  let isRemoving = $state(false);

  function change(body: McpServerChange, takeBack?: () => void): void {
    api(route, { method: 'PATCH', body }).catch((error: unknown) => {
      takeBack?.();
      toast.error(error);
    });
  }
</script>

<div class="server" role="group" aria-label={server.name}>
  <Rows>
    <Row title="{server.name} · {label}" detail={server.target} {icon} {tone}>
      <Menu
        label="Actions for {server.name}"
        items={[
          { label: isOff ? 'Switch on' : 'Restart', onselect: () => change({ isOn: true }) },
          ...(isOff ? [] : [{ label: 'Switch off', onselect: () => change({ isOn: false }) }]),
          { label: 'Remove', danger: true, onselect: () => (isRemoving = true) },
        ]}
      />
    </Row>
    {#if server.lastError}<Row title="Last error" detail={server.lastError} tone="danger" />{/if}
  </Rows>
  {#if server.tools.length > 0}
    <details>
      <summary class="muted small">
        {toolsOn.length} of {formatCount(server.tools.length, 'tool')} on, about
        {formatCount(tokens, 'token')} in every request
      </summary>
      <Rows>
        {#each server.tools as { name, description, isOn, isAlways, tokens }, index (index)}
          <Row
            title={name}
            detail="{formatCount(tokens, 'token')} · {description.slice(0, 160)}"
            code
          >
            {#if isAlways}
              <Button size="sm" onclick={() => change({ tool: { name, isAlways: false } })}>
                Ask again
              </Button>
            {/if}
            <input
              type="checkbox"
              aria-label="Use {name}"
              checked={isOn}
              onchange={({ currentTarget: box }) =>
                change({ tool: { name, isOn: box.checked } }, () => (box.checked = isOn))}
            />
          </Row>
        {/each}
      </Rows>
    </details>
  {/if}
</div>

{#if isRemoving}
  <ConfirmDialog
    title="Remove {server.name}?"
    description="Its entry is deleted, with any keys in it. To keep them, switch it off instead."
    confirm="Remove"
    onconfirm={() => api(route, { method: 'DELETE' })}
    onclose={() => (isRemoving = false)}
  />
{/if}

<style>
  summary {
    padding: var(--space-2) var(--space-1);
  }

  input {
    width: 20px;
    height: 20px;
  }
</style>
