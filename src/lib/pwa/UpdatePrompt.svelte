<!-- @component Offers a newer app, and reloads into it once that can lose nothing. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { needsThisTab } from './unsent';
  import { Updater } from './updater.svelte';

  let { isVisible }: { isVisible: boolean } = $props();

  const session = useSession();
  const updater = new Updater();
  let accepted = $state(false);

  const mustStay = $derived(needsThisTab(session.view));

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
    if (updater.newVersion === 'none' || accepted) return;
    const offer = untrack(() =>
      toast.show('A new version of Holdall is ready', {
        detail: 'Drafts and uploads carry over.',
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
