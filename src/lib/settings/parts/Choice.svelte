<!-- @component A checkbox in a dialog. -->
<script lang="ts">
  let { checked = $bindable(), label }: { checked: boolean; label: string } = $props();
</script>

<label class="flex-row wraps"><input type="checkbox" bind:checked />{label}</label>

<style>
  label {
    gap: var(--space-2);
    min-height: 44px;
    cursor: pointer;
  }

  input {
    flex: none;
  }
</style>
