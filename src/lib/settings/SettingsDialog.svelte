<!-- @component Loads Settings when it is opened, by a button or by `/?settings=SECTION`. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { clearAddress } from '$lib/pwa/address';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { SECTIONS, useSettings } from '$lib/session/settings.svelte';

  const settings = useSettings();

  onMount(() => {
    const asked = new URLSearchParams(location.search).get('settings');
    if (asked === null) return;
    settings.open(SECTIONS.find((section) => section === asked));
    void clearAddress();
  });
</script>

{#if settings.section}
  <Lazy load={() => import('./SettingsPanel.svelte')} />
{/if}
