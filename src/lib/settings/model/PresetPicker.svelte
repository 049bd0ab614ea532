<script lang="ts">
  import { MODEL_PRESETS, type ModelPreset } from '#protocol/model';

  let { chosen, onchoose }: { chosen: ModelPreset; onchoose: (preset: ModelPreset) => void } =
    $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label="Provider">
  {#each MODEL_PRESETS as preset (preset.name)}
    <label>
      <input type="radio" {name} checked={preset === chosen} onchange={() => onchoose(preset)} />
      {preset.name}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2);
  }

  label {
    position: relative;
    padding: 0 var(--space-3);
    border: 1px solid var(--border);
    border-radius: var(--radius-md);
    background: var(--bg-raised);
    font-size: var(--text-sm);
    font-weight: 500;
    line-height: calc(var(--control) - 2px);
  }

  input {
    position: absolute;
    inset: -1px;
    margin: 0;
    border-radius: inherit;
    appearance: none;
    cursor: pointer;
  }

  label:has(:checked) {
    border-color: var(--accent);
    background: var(--accent-soft);
    color: var(--accent);
  }

  label:has(:disabled:not(:checked)) {
    display: none;
  }
</style>
