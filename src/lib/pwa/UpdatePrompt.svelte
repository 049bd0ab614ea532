<!-- @component Offers a newer app, and reloads into it once that can lose nothing. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { Updater } from './updater.svelte';

  let { isVisible, mustStay }: { isVisible: boolean; mustStay: boolean } = $props();

  const session = useSession();
  const updater = new Updater();
  let accepted = $state(false);

  function accept(): void {
    accepted = true;
    if (mustStay) toast.show('Holdall will update as soon as your files are safe');
  }

  onMount(() => {
    updater
      .register()
      .catch((error: unknown) => console.warn('The app will not open offline', error));
  });

  // An upgrade restarts the server, so a new connection is the moment to look.
  $effect(() => {
    if (session.isOnline && isVisible) untrack(() => updater.check());
  });

  $effect(() => {
    if (!updater.isReady || accepted) return;
    const offer = untrack(() =>
      toast.show('A new version of Holdall is ready', {
        detail: session.view.storageProblem
          ? 'This device cannot store your draft, so send or copy it first.'
          : 'Drafts and uploads carry over.',
        action: { label: 'Update', run: accept },
        sticky: true,
      }),
    );
    return () => toast.dismiss(offer);
  });

  $effect(() => {
    if (accepted && !mustStay) updater.apply();
  });
</script>
