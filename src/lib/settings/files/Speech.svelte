<script lang="ts">
  import AudioLines from '@lucide/svelte/icons/audio-lines';
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import type { SpeechStatus } from '#protocol/speech';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Answer from '../parts/Answer.svelte';

  const ROUTE = '/api/settings/speech';
  const LOOKS = {
    endpoint: { title: 'Recordings go to an endpoint', icon: CircleCheck, tone: 'success' },
    installed: { title: 'Whisper is ready', icon: CircleCheck, tone: 'success' },
    missing: { title: 'Whisper is not installed', icon: AudioLines },
    installing: { title: 'Installing Whisper', icon: AudioLines },
    failed: { title: 'Whisper did not install', icon: CircleAlert, tone: 'danger' },
    unavailable: { title: 'Recordings cannot be transcribed', icon: CircleAlert },
  } as const;

  const speech = new Remote<SpeechStatus>(ROUTE, 'settings');
  const install = (): Promise<void> => api(ROUTE, { method: 'POST' });
</script>

<Answer of={speech}>
  {#snippet children({ state, detail })}
    <Rows>
      <Row {...LOOKS[state]} {detail}>
        {#if state === 'missing' || state === 'installing' || state === 'failed'}
          <Button size="sm" busy={state === 'installing'} onclick={install}>
            {state === 'failed' ? 'Try again' : 'Install'}
          </Button>
        {/if}
      </Row>
    </Rows>
  {/snippet}
</Answer>
