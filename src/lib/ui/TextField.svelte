<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';

  interface Props extends HTMLInputAttributes {
    label: string;
    /** Keeps the label for screen readers alone. */
    hideLabel?: boolean;
    value?: string;
    hint?: string;
    error?: string;
    element?: HTMLInputElement;
  }

  let {
    label,
    hideLabel = false,
    value = $bindable(),
    element = $bindable(),
    hint,
    error,
    ...rest
  }: Props = $props();
  const id = $props.id();
</script>

<div class="field">
  <label for={id} class={{ 'visually-hidden': hideLabel }}>{label}</label>
  <input
    {id}
    bind:this={element}
    bind:value
    autocomplete="off"
    aria-invalid={!!error}
    aria-describedby={error || hint ? `${id}-note` : undefined}
    {...rest}
  />
  {#if error}
    <p id="{id}-note" class="error" role="alert">{error}</p>
  {:else if hint}
    <p id="{id}-note" class="muted">{hint}</p>
  {/if}
</div>

<style>
  .field {
    display: grid;
    gap: 6px;
    min-width: 0;
  }

  label,
  p {
    font-size: var(--text-sm);
  }

  label {
    font-weight: 500;
  }

  input {
    width: 100%;
    height: var(--control);
    padding: 0 10px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-md);
    outline-offset: -1px;
    background: var(--bg-raised);
  }

  input:disabled {
    background: var(--bg-subtle);
    color: var(--text-muted);
  }

  input[aria-invalid='true'] {
    border-color: var(--danger);
    outline-color: var(--danger);
  }

  .error {
    color: var(--danger);
  }

  /* iOS zooms in on a field with smaller text. */
  @media (pointer: coarse) {
    input {
      font-size: var(--text-lg);
    }
  }
</style>
