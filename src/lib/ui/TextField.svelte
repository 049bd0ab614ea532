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

<div class="field stack">
  <label for={id} class={['small semibold', { 'visually-hidden': hideLabel }]}>{label}</label>
  <input
    {id}
    class="input"
    bind:this={element}
    bind:value
    autocomplete="off"
    aria-invalid={!!error}
    aria-describedby={error || hint ? `${id}-note` : undefined}
    {...rest}
  />
  {#if error}
    <p id="{id}-note" class="text-danger small" role="alert">{error}</p>
  {:else if hint}
    <p id="{id}-note" class="muted small">{hint}</p>
  {/if}
</div>

<style>
  .field {
    gap: 6px;
    min-width: 0;
  }

  input:disabled {
    background: var(--bg-subtle);
    color: var(--text-muted);
  }

  input[aria-invalid='true'] {
    border-color: var(--danger);
    outline-color: var(--danger);
  }
</style>
