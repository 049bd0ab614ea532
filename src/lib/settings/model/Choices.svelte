<!-- @component A row of radio buttons that look like chips. -->
<script lang="ts" generics="Option">
  interface Props {
    label: string;
    options: readonly Option[];
    chosen: Option;
    nameOf: (option: Option) => string;
    onchoose: (option: Option) => void;
  }

  let { label, options, chosen, nameOf, onchoose }: Props = $props();
  const name = $props.id();
</script>

<div class="cluster" role="radiogroup" aria-label={label}>
  {#each options as option (option)}
    <label class="small semibold">
      <input type="radio" {name} checked={option === chosen} onchange={() => onchoose(option)} />
      {nameOf(option)}
    </label>
  {/each}
</div>

<style>
  label {
    position: relative;
    padding: 0 var(--space-3);
    border: 1px solid var(--border);
    border-radius: var(--radius-md);
    background: var(--bg-raised);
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
</style>
