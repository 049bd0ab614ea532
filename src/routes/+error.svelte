<script lang="ts">
  import { page } from '$app/state';
  import { NEW_CHAT_URL } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';
</script>

<main>
  <h1>{page.status === 404 ? 'There is no such page' : 'The app could not be loaded'}</h1>
  <Button variant="primary" href={NEW_CHAT_URL} data-sveltekit-reload>Open Holdall</Button>
</main>

<style>
  main {
    display: grid;
    place-content: center;
    justify-items: center;
    gap: var(--space-4);
    height: 100%;
  }

  h1 {
    font-size: var(--text-xl);
  }
</style>
