<!-- @component A checkbox in a dialog. -->
<script lang="ts">
  let { checked = $bindable(), label }: { checked: boolean; label: string } = $props();
</script>

<label><input type="checkbox" bind:checked />{label}</label>

<style>
  label {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-height: 44px;
    cursor: pointer;
    overflow-wrap: anywhere;
  }

  input {
    flex: none;
  }
</style>
