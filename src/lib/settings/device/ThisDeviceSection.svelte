<script lang="ts">
  import Bell from '@lucide/svelte/icons/bell';
  import CloudUpload from '@lucide/svelte/icons/cloud-upload';
  import Download from '@lucide/svelte/icons/download';
  import { hasBackgroundSync } from '$lib/pwa/background-sync';
  import { installer, type InstallState } from '$lib/pwa/installer.svelte';
  import { notifier, type NotifierState } from '$lib/pwa/notifier.svelte';
  import PlainHttpNotice from '$lib/pwa/PlainHttpNotice.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Group from '../parts/Group.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';

  const INSTALL: Record<InstallState, string> = {
    installed: 'Holdall is installed on this device.',
    offered: 'Open Holdall in its own window, and share files to it from other apps.',
    ios: 'Tap Share, then Add to Home Screen. Pair the new app with a typed code.',
    'not-offered':
      'Not offered right now. If your browser can install apps, its menu has the option.',
  };

  const NOTIFICATIONS: Record<NotifierState, string> = {
    on: 'On, for a job that ends or has a question while no device shows its chat.',
    hidden: "On, without the chat's title or text.",
    off: 'Hear of a job that ends or has a question, even when Holdall is closed.',
    blocked: "Blocked. Allow them in the browser's settings for this site.",
    unsupported: 'Not available here. They need HTTPS, and on iOS the installed app.',
  };

  const background = hasBackgroundSync()
    ? 'This browser can send what is waiting after you close Holdall.'
    : 'This browser sends only while Holdall is open. What is waiting goes on when you reopen it.';
</script>

<Group title="This device" about="These apply to this browser alone.">
  <PlainHttpNotice />
  <Rows>
    <Row title="Install" detail={INSTALL[installer.state]} icon={Download}>
      {#if installer.state === 'offered'}
        <Button size="sm" variant="primary" onclick={() => installer.install()}>Install</Button>
      {/if}
    </Row>
    <Row title="Notifications" detail={NOTIFICATIONS[notifier.state]} icon={Bell}>
      {#if notifier.isOn}
        {const isHidden = $derived(notifier.state === 'hidden')}
        <Button size="sm" onclick={() => notifier.choose(isHidden ? 'on' : 'hidden')}>
          {isHidden ? 'Show text' : 'Hide text'}
        </Button>
      {/if}
      {#if notifier.isOn || notifier.state === 'off'}
        <Button size="sm" onclick={() => notifier.choose(notifier.isOn ? 'off' : 'on')}>
          {notifier.isOn ? 'Turn off' : 'Turn on'}<span class="visually-hidden">
            notifications
          </span>
        </Button>
      {/if}
    </Row>
    <Row title="Sending in the background" detail={background} icon={CloudUpload} />
  </Rows>
</Group>
