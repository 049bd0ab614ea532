<script lang="ts">
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { useChat } from './chat.svelte';
  import SampleJobs from './SampleJobs.svelte';

  const settings = useSettings();
  const projects = useProjects();
  const { models } = useChat();
</script>

<div class="welcome pane">
  <div class="greeting">
    <img src="/icons/icon.svg" alt="" width="48" height="48" />
    {#if projects.currentId}
      <h2>{projects.current?.name}</h2>
      <p class="muted">
        {#if projects.current}
          Chats here see only the folder {projects.folder}. Attach a file to bring it in.
        {:else}
          This project is not on this device, or was deleted.
        {/if}
      </p>
    {:else}
      <h2>What shall we work on?</h2>
      <p class="muted">Drop in files or whole folders. They reach your server on any connection.</p>
      <SampleJobs />
    {/if}
  </div>
  {#if models.connections?.length === 0}
    <Callout tone="accent">
      No model is connected yet. Uploads and commands work without one.
      {#snippet actions()}
        <Button size="sm" onclick={() => settings.open('model')}>Choose a model</Button>
      {/snippet}
    </Callout>
  {/if}
</div>

<style>
  .welcome {
    width: min(var(--column), 100%);
    margin-inline: auto;
    padding: 0 var(--space-4) var(--space-2);
    overflow: hidden;
  }

  .greeting {
    display: grid;
    flex: 1;
    align-content: center;
    justify-items: center;
    gap: var(--space-2);
    min-height: 0;
    overflow: hidden;
    text-align: center;
    text-wrap: balance;
  }

  h2 {
    margin-top: var(--space-2);
    font-size: var(--text-xl);
    letter-spacing: -0.02em;
  }
</style>
