<!--
@component Signs in by a `#token=` link, and stands in front of the app for a visitor who is signed
out. A device that has data of its own keeps the app, so drafts and shares stay within reach.
-->
<script lang="ts">
  import { onMount, untrack, type Snippet } from 'svelte';
  import { messageOf } from '#protocol/errors';
  import { clearAddress } from '$lib/pwa/address';
  import { readShareReport } from '$lib/pwa/share-report';
  import { api } from '$lib/session/api';
  import { followErasing } from '$lib/session/erase';
  import { useSession } from '$lib/session/session.svelte';
  import { NEW_CHAT_DRAFT, readDraft } from '$lib/store/drafts';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { codeInLink, signIn } from './sign-in/sign-in';

  let { children }: { children: Snippet } = $props();

  const session = useSession();
  const cameByShare = readShareReport(new URLSearchParams(location.search)) !== undefined;
  let screen = $state<'app' | 'following-link' | 'sign-in'>(
    codeInLink(location.href) ? 'following-link' : 'app',
  );
  let linkProblem = $state<string>();

  const reachability = $derived(session.view.reachability);

  async function followLink(): Promise<void> {
    const code = codeInLink(location.href);
    if (!code) return;
    linkProblem = await signIn(code, session.commands).then(() => undefined, messageOf);
    await clearAddress();
    if (screen === 'following-link') screen = 'app';
  }

  async function hasLocalData(): Promise<boolean> {
    const { conversations, chips, outbox } = session.view;
    if (cameByShare || conversations.length + chips.length + outbox.length > 0) return true;
    return (await readDraft(session.store, NEW_CHAT_DRAFT).catch(() => '')) !== '';
  }

  async function showSignedOut(): Promise<void> {
    // The worker's word may date from before the link was followed.
    const isSignedIn = await api('/api/session').then(
      () => true,
      () => false,
    );
    if (isSignedIn) return session.commands.reconnect();
    if (!(await hasLocalData())) screen = session.isOnline ? 'app' : 'sign-in';
    else if (linkProblem) toast.error(linkProblem);
  }

  onMount(followLink);
  onMount(followErasing);

  $effect(() => {
    if (reachability === 'signed-out' && screen === 'app') void untrack(showSignedOut);
  });

  $effect(() => {
    if (reachability !== 'online') return;
    if (screen === 'sign-in') screen = 'app';
    linkProblem = undefined;
  });

  // Asking renews the cookie, which the socket cannot do.
  $effect(() => {
    if (reachability === 'online') api('/api/session').catch(() => undefined);
  });
</script>

<svelte:window onhashchange={followLink} />

{#if screen === 'app'}
  {@render children()}
{:else if screen === 'sign-in'}
  <Lazy load={() => import('./sign-in/SignInPage.svelte')} {linkProblem} />
{/if}
