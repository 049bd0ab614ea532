<script lang="ts">
  import { placeOf, type ModelConnection } from '#protocol/model';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import Row from '$lib/ui/Row.svelte';
  import { testModel, verdictOfError, type Verdict } from './verdict';

  interface Props {
    connection: ModelConnection;
    /** The default. */
    first: ModelConnection;
    onedit: () => void;
    onverdict: (verdict?: Verdict) => void;
  }

  let { connection, first, onedit, onverdict }: Props = $props();
  let isTesting = $state(false);
  let isDoomed = $state(false);

  const { id, model, hasKey, fromEnvironment } = $derived(connection);
  const isDefault = $derived(id === first.id);
  const detail = $derived(
    [isDefault && 'Default', placeOf(connection), fromEnvironment && 'Set by HOLDALL_PROVIDER']
      .filter(Boolean)
      .join(' · '),
  );

  async function test(): Promise<void> {
    isTesting = true;
    onverdict();
    onverdict(await testModel(connection, id).catch(verdictOfError));
    isTesting = false;
  }

  function change(method: 'POST' | 'DELETE', path = ''): Promise<void> {
    onverdict();
    return api(`/api/models/${id}${path}`, { method });
  }
</script>

<Row title={model} {detail}>
  <Button size="sm" aria-label="Test {model}" busy={isTesting} onclick={test}>Test</Button>
  {#if !fromEnvironment}
    <Menu
      size="sm"
      label="Options for {model}"
      items={[
        { label: 'Edit', onselect: onedit },
        {
          label: 'Make the default',
          disabled: isDefault || first.fromEnvironment,
          onselect: () => change('POST', '/default'),
        },
        { label: 'Remove', danger: true, separated: true, onselect: () => (isDoomed = true) },
      ]}
    />
  {/if}
</Row>

{#if isDoomed}
  <ConfirmDialog
    title="Remove {model}?"
    description="{hasKey
      ? 'Its key is erased, and cannot be shown first. '
      : ''}A chat that was set to this model will ask for another."
    confirm="Remove"
    onconfirm={() => change('DELETE')}
    onclose={() => (isDoomed = false)}
  />
{/if}
