<!-- @component Records a voice memo for as long as it is shown. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { onMount } from 'svelte';
  import { recordVoiceMemo, type VoiceMemo } from '$lib/attachments/voice-memo';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Elapsed from '../messages/Elapsed.svelte';

  let { onend }: { onend: (memo?: File) => void } = $props();

  let memo = $state.raw<VoiceMemo>();
  let isDiscarded = false;
  let isClosed = false;

  async function record(): Promise<File | undefined> {
    memo = await recordVoiceMemo();
    // The browser may have asked for permission, and got it only after Cancel.
    const isTooLate = isClosed;
    if (isTooLate) memo.stop();
    const file = await memo.file;
    if (isTooLate || file.size === 0) return undefined;
    if (!isDiscarded) return file;
    toast.show('Voice memo discarded', { action: { label: 'Undo', run: () => onend(file) } });
  }

  function discard(): void {
    isDiscarded = true;
    memo?.stop();
  }

  onMount(() => {
    void record().then(onend, (error: unknown) => (toast.error(error), onend()));
    return () => {
      isClosed = true;
      memo?.stop();
    };
  });
</script>

<!-- A phone may end a hidden page at any time, so what was said so far is attached. -->
<svelte:document onvisibilitychange={() => document.hidden && memo?.stop()} />

<div class="flex-row" role="group" aria-label="Voice memo">
  {#if memo}
    <p class="flex-row small">
      <span class="dot tone-danger"></span>Recording <Elapsed since={Date.now()} />
    </p>
    <Button size="sm" variant="ghost" onclick={discard}>Discard</Button>
    <Button size="sm" icon={Check} onclick={() => memo?.stop()}>Attach</Button>
  {:else}
    <p class="muted flex-row small">Waiting for the microphone</p>
    <Button size="sm" variant="ghost" onclick={() => onend()}>Cancel</Button>
  {/if}
</div>

<style>
  div,
  p {
    gap: var(--space-2);
  }

  div {
    padding: var(--space-2) var(--space-2) 0 var(--space-4);
  }

  p {
    flex: 1;
  }
</style>
