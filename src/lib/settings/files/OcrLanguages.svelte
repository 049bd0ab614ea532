<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Plus from '@lucide/svelte/icons/plus';
  import { SvelteSet } from 'svelte/reactivity';
  import { OFFERED_LANGUAGES } from '#protocol/ocr';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Answer from '../parts/Answer.svelte';

  let { offered = Object.keys(OFFERED_LANGUAGES) }: { offered?: string[] } = $props();

  const ROUTE = '/api/settings/ocr';
  const added = new Remote<string[]>(ROUTE);
  const adding = new SvelteSet<string>();

  async function add(code: string): Promise<void> {
    adding.add(code);
    await api(`${ROUTE}/${code}`, { method: 'PUT' }).then(() => added.refresh(), toast.error);
    adding.delete(code);
  }
</script>

<Answer of={added}>
  {#snippet children(codes)}
    <div class="cluster">
      {#each offered as code (code)}
        {const name = $derived(OFFERED_LANGUAGES[code])}
        {const isAdded = $derived(codes.includes(code))}
        <Button
          size="sm"
          icon={isAdded ? Check : Plus}
          aria-label={isAdded ? `${name} is added` : `Add ${name}`}
          disabled={isAdded}
          busy={adding.has(code)}
          onclick={() => add(code)}
        >
          {name}
        </Button>
      {/each}
    </div>
  {/snippet}
</Answer>
