<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Gauge from '@lucide/svelte/icons/gauge';
  import type { ToolStatus } from '#protocol/tools';
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Toolkit from './Toolkit.svelte';

  let { status }: { status: ToolStatus } = $props();

  const checks = $derived([
    {
      ...status.sandbox,
      name: 'the sandbox',
      good: 'The sandbox works',
      bad: 'No sandbox, so every command asks first',
    },
    { ...status.python, name: 'Python', good: 'Python works', bad: 'Python does not work' },
  ]);
</script>

<Rows>
  {#each checks as { name, works, detail, good, bad } (name)}
    {#if works}
      <Row title={good} {detail} icon={CircleCheck} tone="success" />
    {:else}
      <Row title={bad} {detail} icon={CircleAlert} tone="warning" />
    {/if}
  {/each}
  {#if status.toolkit}<Toolkit toolkit={status.toolkit} />{/if}
  <Row title="Limits" detail={status.limits} icon={Gauge} />
</Rows>
{#each checks as check (check.name)}
  {#if !check.works && check.fix}
    <CodeBlock
      caption="To fix {check.name}, run this on the server and restart Holdall"
      code={check.fix}
    />
  {/if}
{/each}
