<script lang="ts">
  import CodeBlock from '$lib/ui/CodeBlock.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { useChat } from '../chat.svelte';
  import type { Call } from '../run';
  import { displayOf } from './call-display';
  import Elapsed from './Elapsed.svelte';
  import Fold from './Fold.svelte';
  import { outcomeOf, wordingOf } from './step-labels';

  interface Props {
    call: Call;
    isRunning: boolean;
    /** The user ran it with `!`, so its output is the answer and its input is on screen already. */
    isDirect: boolean;
  }

  let { call, isRunning, isDirect }: Props = $props();
  const chat = useChat();

  const REMARKS = {
    failed: 'Failed',
    stopped: 'Stopped',
    denied: 'Denied',
    blocked: 'Connection blocked',
    asking: 'Needs approval',
    waiting: 'Waiting',
  };

  const display = $derived(displayOf(call));
  const output = $derived(call.result?.text ?? call.output);
  const question = $derived(chat.approvals.value?.find(({ callId }) => callId === call.callId));
  // A command's host is asked about once the command has ended.
  const hasRun = $derived(
    question?.kind === 'host' && /^(ExecuteCommand|RunPython)$/.test(call.name),
  );
  const phase = $derived(
    outcomeOf(call) ??
      (hasRun ? 'blocked' : question ? 'asking' : isRunning ? 'running' : 'waiting'),
  );
  const tense = $derived(
    phase === 'done' || phase === 'blocked' ? 'done' : phase === 'running' ? 'doing' : 'plain',
  );
</script>

<div data-testid="tool-card" data-state={phase}>
  <Fold unfolded={isDirect || call.output !== ''}>
    {#snippet line()}
      <display.icon size={15} strokeWidth={1.75} />
      <span class="label truncate">{wordingOf(call.name)[tense]}</span>
      {#if display.subject && !isDirect}<code class="truncate tiny">{display.subject}</code>{/if}
      {#if phase === 'running'}
        <Spinner size={14} label="Running" />
        {#if call.startedAt}<Elapsed since={call.startedAt} />{/if}
      {:else if phase !== 'done'}
        <span class={['remark small semibold', phase]}>{REMARKS[phase]}</span>
      {/if}
    {/snippet}
    <div class="details stack">
      {#if !isDirect}
        <CodeBlock caption="Input" code={display.code} language={display.language} />
      {/if}
      {#if output}<CodeBlock caption="Output" code={output} followsEnd={!call.result} />{/if}
    </div>
  </Fold>
</div>

<style>
  .label {
    flex: none;
    max-width: 60vw;
  }

  .remark {
    flex: none;
  }

  .failed {
    color: var(--danger);
  }

  .asking,
  .blocked {
    color: var(--warning);
  }

  .details {
    --code-height: 18rem;
    gap: var(--space-1);
    margin-block: var(--space-1);
  }
</style>
