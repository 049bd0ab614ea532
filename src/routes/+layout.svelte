<script lang="ts">
  import '$lib/ui/base.css';
  import type { Snippet } from 'svelte';
  import { Intake, provideIntake } from '$lib/attachments/intake.svelte';
  import IntakeDialogs from '$lib/attachments/IntakeDialogs.svelte';
  import PwaServices from '$lib/pwa/PwaServices.svelte';
  import { Projects, provideProjects } from '$lib/session/projects.svelte';
  import { provideSession, Session } from '$lib/session/session.svelte';
  import { provideSettings, Settings } from '$lib/session/settings.svelte';
  import SettingsDialog from '$lib/settings/SettingsDialog.svelte';
  import SignIn from '$lib/settings/SignIn.svelte';
  import KeyboardInset from '$lib/ui/KeyboardInset.svelte';
  import Toaster from '$lib/ui/Toaster.svelte';
  import { provideWorkspace, Workspace } from '$lib/workspace/context.svelte';

  let { children }: { children: Snippet } = $props();

  const session = provideSession(new Session());
  const settings = provideSettings(new Settings());
  provideProjects(new Projects());
  provideWorkspace(new Workspace(session));
  provideIntake(new Intake(session, () => settings.open('files')));
</script>

<SignIn>
  {@render children()}
  <SettingsDialog />
  <IntakeDialogs />
</SignIn>
<PwaServices />
<Toaster />
<KeyboardInset />
