<script lang="ts">
  import Callout from '$lib/ui/Callout.svelte';
  import SignInForm from './SignInForm.svelte';

  let { linkProblem }: { linkProblem?: string } = $props();
</script>

<main>
  <header class="stack">
    <img src="/icons/icon.svg" alt="" width="48" height="48" />
    <h1>Sign in to Holdall</h1>
    <p class="muted">
      Open the link that the server printed, or pair with a device that is signed in.
    </p>
  </header>
  {#if linkProblem}<Callout tone="danger">{linkProblem}</Callout>{/if}
  <SignInForm />
</main>

<style>
  main {
    display: grid;
    grid-template-columns: minmax(0, 25rem);
    place-content: center;
    gap: var(--space-5);
    min-height: 100%;
    padding: var(--space-5) var(--space-5) 12vh;
  }

  header {
    gap: var(--space-1);
  }

  h1 {
    margin-top: var(--space-3);
    font-size: var(--text-xl);
  }
</style>
