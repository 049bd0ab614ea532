<script lang="ts">
  import { defaultWaitSecondsOf, MODEL_PRESETS, OpenAiApi } from '#protocol/model';
  import type { ModelConnection } from '#protocol/model';
  import Button from '$lib/ui/Button.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import Choices from './Choices.svelte';
  import { ModelForm } from './model-form.svelte';
  import type { Verdict } from './verdict';
  import VerdictNote from './VerdictNote.svelte';

  interface Props {
    /** The one to change. Without, the form adds one. */
    stored?: ModelConnection;
    connections: ModelConnection[];
    onsaved: (verdict: Verdict) => void;
    oncancel?: () => void;
  }

  let { stored, connections, onsaved, oncancel }: Props = $props();

  const API_NAMES = { responses: 'Responses API', 'chat-completions': 'Chat Completions API' };

  const id = $props.id();
  // svelte-ignore state_referenced_locally
  const form = new ModelForm(stored, () => connections.length === 0, onsaved);
  const { typed, faults } = $derived(form);
  const keyPlaceholder = $derived.by(() => {
    // The server lends a stored key only to the very same address (S1).
    const isKnown = connections.some(({ hasKey, baseUrl }) => hasKey && baseUrl === form.baseUrl);
    return isKnown ? 'Stored on the server' : form.preset.needsKey ? '' : 'Optional';
  });
  let showsMore = $state(false);

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void form.testAndSave();
    if (faults.contextTokens ?? faults.waitSeconds) showsMore = true;
  }
</script>

{#snippet saveAnyway()}
  <Button size="sm" onclick={() => form.saveAnyway()}>Save anyway</Button>
{/snippet}

<form
  novalidate
  aria-label={stored ? `Edit ${stored.model}` : 'Add a model'}
  {onsubmit}
  oninput={() => form.clearFindings()}
>
  <Choices
    label="Provider"
    options={MODEL_PRESETS}
    chosen={form.preset}
    nameOf={({ name }) => name}
    onchoose={(preset) => form.choose(preset)}
  />
  <div class="pair">
    <TextField
      label="Base URL"
      type="url"
      placeholder="http://127.0.0.1:8000/v1"
      error={faults.baseUrl}
      bind:value={typed.baseUrl}
    />
    <TextField
      label="API key"
      type="password"
      autocomplete="new-password"
      placeholder={keyPlaceholder}
      error={faults.apiKey}
      bind:value={typed.apiKey}
    />
    <TextField
      label="Model"
      list={id}
      autocapitalize="none"
      spellcheck={false}
      error={faults.model}
      bind:value={typed.model}
    />
  </div>
  <datalist {id}>
    {#each form.offered as name (name)}<option value={name}></option>{/each}
  </datalist>

  <details bind:open={showsMore}>
    <summary class="muted small">More options</summary>
    <div class="pair">
      <TextField
        label="Context window, in tokens"
        placeholder="As the server tells"
        error={faults.contextTokens}
        bind:value={typed.contextTokens}
      />
      <TextField
        label="Longest silence, in seconds"
        inputmode="numeric"
        placeholder={String(defaultWaitSecondsOf(form))}
        error={faults.waitSeconds}
        bind:value={typed.waitSeconds}
      />
    </div>
    {#if form.preset.provider.startsWith('openai')}
      <Choices
        label="API"
        options={OpenAiApi.options}
        chosen={form.api}
        nameOf={(api) => API_NAMES[api]}
        onchoose={(api) => (form.api = api)}
      />
    {/if}
  </details>

  <div class="cluster">
    <Button type="submit" variant="primary" busy={form.running === 'save'}>Test and save</Button>
    <Button busy={form.running === 'list'} onclick={() => form.list()}>Find models</Button>
    {#if form.running ?? oncancel}
      <Button variant="ghost" onclick={form.running ? () => form.cancel() : oncancel}>
        Cancel
      </Button>
    {/if}
  </div>
  <VerdictNote verdict={form.verdict} actions={form.hasFailedTest ? saveAnyway : undefined} />
</form>

<style>
  form,
  .pair {
    display: grid;
    align-items: start;
    gap: var(--space-4);
  }

  summary {
    width: fit-content;
    line-height: var(--control-sm);
  }

  details .pair {
    margin-block: var(--space-2) var(--space-4);
  }

  @media (min-width: 768px) {
    .pair {
      grid-template-columns: 3fr 2fr;
    }
  }
</style>
