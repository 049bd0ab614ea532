<script lang="ts">
  import '$lib/ui/base.css';
  import type { Snippet } from 'svelte';
  import { provideIntake } from '$lib/attachments/intake.svelte';
  import IntakeDialogs from '$lib/attachments/IntakeDialogs.svelte';
  import PwaServices from '$lib/pwa/PwaServices.svelte';
  import { provideProjects } from '$lib/session/projects.svelte';
  import { provideSession } from '$lib/session/session.svelte';
  import { provideSettings } from '$lib/session/settings.svelte';
  import SettingsDialog from '$lib/settings/SettingsDialog.svelte';
  import SignIn from '$lib/settings/SignIn.svelte';
  import KeyboardInset from '$lib/ui/KeyboardInset.svelte';
  import Toaster from '$lib/ui/Toaster.svelte';
  import { provideWorkspace } from '$lib/workspace/context.svelte';

  let { children }: { children: Snippet } = $props();

  const session = provideSession();
  const settings = provideSettings();
  provideProjects();
  provideWorkspace(session);
  provideIntake(session, () => settings.open('files'));
</script>

<SignIn>
  {@render children()}
  <SettingsDialog />
  <IntakeDialogs />
</SignIn>
<PwaServices />
<Toaster />
<KeyboardInset />
