<script lang="ts">
  import Shell from '$lib/shell/Shell.svelte';
</script>

<Shell />
