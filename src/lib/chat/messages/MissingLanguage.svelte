<!-- @component Offers the languages of a script that OCR met in this answer's work. -->
<script lang="ts">
  import { LANGUAGES_OF_SCRIPT } from '#protocol/ocr';
  import OcrLanguages from '$lib/settings/files/OcrLanguages.svelte';
  import Callout from '$lib/ui/Callout.svelte';

  let { script, note }: { script: string; note: string } = $props();
</script>

{#if Object.hasOwn(LANGUAGES_OF_SCRIPT, script)}
  <Callout data-testid="missing-language">
    {note}. Tap its language to download it, then ask again.
    {#snippet actions()}<OcrLanguages offered={LANGUAGES_OF_SCRIPT[script]} />{/snippet}
  </Callout>
{/if}
