<script lang="ts">
  import Shell from '$lib/chat/Shell.svelte';
</script>

<Shell />
