<script lang="ts">
  import { formatCost, formatDollars, type MonthlyCost } from '#protocol/cost';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import AmountsDialog from './AmountsDialog.svelte';

  const PRICES = { input: 'Input', cached: 'Cached input, if it costs less', output: 'Output' };

  const month = new Remote<MonthlyCost>('/api/cost', 'cost');
  let editing = $state.raw<'cap' | MonthlyCost['models'][number]>();
  const onclose = (): void => (editing = undefined);
</script>

<Group
  title="Cost this month"
  about="An estimate in US dollars. Your provider's bill is what counts."
>
  <Answer of={month}>
    {#snippet children({ cap, models, ...total })}
      {const limit = $derived(cap === undefined ? 'no cap' : `cap ${formatDollars(cap)}`)}
      <Rows>
        <Row title="In all" detail="{formatCost(total)} · {limit}">
          <Button size="sm" onclick={() => (editing = 'cap')}>Set a cap</Button>
        </Row>
        {#each models as each (each.id)}
          <Row title={each.model} detail={formatCost(each) + (each.prices ? ' at your price' : '')}>
            <Button
              size="sm"
              aria-label="Set a price for {each.model}"
              onclick={() => (editing = each)}
            >
              Set a price
            </Button>
          </Row>
        {/each}
      </Rows>
    {/snippet}
  </Answer>
</Group>

{#if editing === 'cap'}
  <AmountsDialog
    title="Monthly cap"
    description="Once it is reached, the agent stops until you raise it or the month ends. Leave it empty for no cap."
    labels={{ cap: 'Dollars a month' }}
    amounts={{ cap: month.value?.cap }}
    save={(body) => api('/api/cost/cap', { method: 'PUT', body: body ?? {} })}
    {onclose}
  />
{:else if editing}
  {const { id, model, prices } = $derived(editing)}
  <AmountsDialog
    title="Price of {model}"
    description="In dollars for a million tokens, as your provider lists it. Leave all empty to use the public price."
    labels={PRICES}
    optional="cached"
    amounts={prices}
    save={(prices) => api(`/api/models/${id}/prices`, { method: 'PUT', body: { prices } })}
    {onclose}
  />
{/if}
