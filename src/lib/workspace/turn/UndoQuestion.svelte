<!-- @component What an undo would do, what is in its way, and the choices. Nothing has changed yet. -->
<script lang="ts">
  import Undo from '@lucide/svelte/icons/undo-2';
  import { SvelteSet } from 'svelte/reactivity';
  import { formatCount } from '#protocol/format';
  import type { UndoPreview, UndoRequest } from '#protocol/history';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { titleOf, whoAndWhen } from '../history/wording';
  import PathList from './PathList.svelte';

  interface Props {
    preview: UndoPreview;
    isBusy: boolean;
    undo: (request: UndoRequest) => void;
    oncancel: () => void;
  }

  let { preview, isBusy, undo, oncancel }: Props = $props();

  const name = $props.id();
  // svelte-ignore state_referenced_locally (these only start unticked)
  const spared = new SvelteSet(
    [...preview.obstacles, ...(preview.later?.obstacles ?? [])].flatMap(({ path, contested }) =>
      contested ? path : [],
    ),
  );
  let isAlone = $state(false);
  const together = $derived(isAlone ? undefined : preview.later);
  const later = $derived(together?.turns.map(({ runId }) => runId));
  const { steps, total, obstacles } = $derived(together ?? preview);
  const uncertain = $derived(obstacles.filter(({ reason }) => reason === 'uncertain'));
  const blocked = $derived(obstacles.filter(({ reason }) => reason !== 'uncertain'));
  const confirmed = $derived(uncertain.map(({ path }) => path).filter((path) => !spared.has(path)));
  const isPartial = $derived(blocked.length > 0);
  const edited = $derived(blocked.filter(({ reason }) => reason === 'edited-since'));
  const planned = $derived(
    steps.map(({ path, action, formerPath, movedFrom }) => {
      if (movedFrom) return { path: `${movedFrom} → ${path}`, message: 'is renamed back' };
      const what = action === 'remove' ? 'goes to the trash' : 'is put back';
      return { path, message: formerPath ? `${what} (was ${formerPath})` : what };
    }),
  );
</script>

<Callout
  role="status"
  data-testid="undo-preview"
  icon={Undo}
  tone={obstacles.length > 0 ? 'warning' : 'neutral'}
  {@attach (element) => void (preview && element.scrollIntoView({ block: 'nearest' }))}
>
  {#if preview.later}
    {const { turns } = $derived(preview.later)}
    <p>{formatCount(turns.length, 'later turn')} changed the same files.</p>
    <label class="choice">
      <input type="radio" {name} value={false} bind:group={isAlone} /> Go back to before this turn
    </label>
    <label class="choice">
      <input type="radio" {name} value={true} bind:group={isAlone} /> Undo this turn alone
    </label>
    {#if together}
      <PathList
        lead="Also undone:"
        items={turns.map((turn) => ({ path: titleOf(turn), message: whoAndWhen(turn) }))}
      />
    {/if}
  {/if}
  <PathList lead="Undo will change {formatCount(total, 'item')}:" items={planned} />
  <PathList lead="Undo these as well?" items={uncertain} {spared} />
  <PathList lead="In the way:" items={blocked} />
  {#if total + obstacles.length === 0}<p>Everything is already as it was before the turn.</p>{/if}
  {#if edited.length > 0}
    <p class="note muted">If you undo anyway, what the files hold now stays in their history.</p>
  {/if}
  <div class="choices cluster">
    {#if total + confirmed.length > 0 || obstacles.length === 0}
      <Button
        size="sm"
        variant={isPartial ? 'secondary' : 'primary'}
        busy={isBusy}
        onclick={() => undo({ later, confirmed, partial: isPartial })}
      >
        {isPartial ? 'Undo the rest' : together ? 'Go back' : 'Undo'}
      </Button>
    {/if}
    {#if edited.length > 0 && spared.size === 0}
      <Button
        size="sm"
        busy={isBusy}
        onclick={() => undo({ later, overwrite: true, partial: edited.length < blocked.length })}
      >
        Undo anyway
      </Button>
    {/if}
    <Button size="sm" variant="ghost" onclick={oncancel}>Cancel</Button>
  </div>
</Callout>

<style>
  .note,
  .choices {
    margin-top: var(--space-2);
  }
</style>
