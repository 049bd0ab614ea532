<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import { DEFAULT_CONTEXT_TOKENS, type ModelStatus } from '#protocol/model';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { ModelForm } from './model-form.svelte';
  import PresetPicker from './PresetPicker.svelte';

  let { status }: { status: ModelStatus } = $props();

  const id = $props.id();
  const form = new ModelForm(() => status.current);
  const keyPlaceholder = $derived.by(() => {
    if (form.keepsStoredKey) return 'Stored on the server';
    return form.preset.needsKey ? '' : 'Optional';
  });

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void (event.submitter?.getAttribute('value') === 'test' ? form.test() : form.save());
  }
</script>

<form {onsubmit} oninput={() => (form.verdict = undefined)}>
  {#if status.fromEnvironment}
    <Callout>
      The server's environment sets the model. To choose one here, start it without
      <code>HOLDALL_PROVIDER</code> and its companions.
    </Callout>
  {/if}

  <fieldset disabled={status.fromEnvironment}>
    <PresetPicker chosen={form.preset} onchoose={(preset) => form.choose(preset)} />
    <div class="pair">
      <TextField
        label="Base URL"
        type="url"
        required
        placeholder="http://127.0.0.1:8000/v1"
        bind:value={form.baseUrl}
      />
      <TextField
        label="API key"
        type="password"
        autocomplete="new-password"
        placeholder={keyPlaceholder}
        bind:value={form.apiKey}
      />
      <div class="model">
        <TextField
          label="Model"
          required
          list={id}
          autocapitalize="none"
          spellcheck={false}
          bind:value={form.model}
        />
        <Button busy={form.running === 'list'} disabled={!form.baseUrl} onclick={() => form.list()}>
          Find models
        </Button>
      </div>
      <TextField
        label="Context window, in tokens"
        inputmode="numeric"
        pattern="\d+"
        placeholder={String(DEFAULT_CONTEXT_TOKENS[form.preset.provider])}
        bind:value={form.contextTokens}
      />
    </div>
    <datalist {id}>
      {#each form.offered as name (name)}<option value={name}></option>{/each}
    </datalist>
  </fieldset>

  <div class="actions">
    {#if !status.fromEnvironment}
      <Button type="submit" variant="primary" busy={form.running === 'save'}>Save</Button>
    {/if}
    <Button type="submit" value="test" busy={form.running === 'test'}>Test connection</Button>
    {#if status.current && !status.fromEnvironment}
      <Button
        variant="ghost"
        busy={form.running === 'disconnect'}
        onclick={() => form.disconnect()}
      >
        Disconnect
      </Button>
    {/if}
  </div>

  <div role="status">
    {#if form.verdict}
      {const { tone, text } = $derived(form.verdict)}
      <Callout
        {tone}
        icon={tone === 'accent' ? CircleCheck : undefined}
        {@attach (callout) => callout.scrollIntoView({ block: 'nearest' })}
      >
        {text}
      </Callout>
    {/if}
  </div>
</form>

<style>
  form,
  fieldset,
  .pair {
    display: grid;
    gap: var(--space-4);
  }

  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }

  .model {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: end;
    gap: var(--space-2);
  }

  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2);
  }

  @media (min-width: 768px) {
    .pair {
      grid-template-columns: 3fr 2fr;
    }
  }
</style>
