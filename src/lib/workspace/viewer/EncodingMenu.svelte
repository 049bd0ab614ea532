<!-- @component Says how a text that is not plainly Unicode was read, and lets the user correct it. -->
<script lang="ts">
  import { toast } from '$lib/ui/toasts.svelte';
  import type { LoadedFile } from './content.svelte';

  let { content, guessed }: { content: LoadedFile; guessed?: string } = $props();

  const ENCODINGS: Record<string, string> = {
    'utf-8': 'Unicode',
    'utf-16le': 'Unicode',
    'utf-16be': 'Unicode',
    'windows-1252': 'Western',
    macintosh: 'Western, Mac',
    cp850: 'Western, DOS',
    'windows-1250': 'Central European',
    'iso-8859-2': 'Central European',
    'windows-1257': 'Baltic',
    'windows-1254': 'Turkish',
    'windows-1253': 'Greek',
    'windows-1251': 'Cyrillic',
    'koi8-r': 'Cyrillic',
    cp866: 'Cyrillic, DOS',
    'windows-1255': 'Hebrew',
    'windows-1256': 'Arabic',
    'windows-874': 'Thai',
    'windows-1258': 'Vietnamese',
    gb18030: 'Simplified Chinese',
    big5: 'Traditional Chinese',
    shift_jis: 'Japanese',
    'euc-jp': 'Japanese',
    'euc-kr': 'Korean',
  };

  async function choose({ currentTarget: menu }: { currentTarget: HTMLSelectElement }) {
    await content.readAs(menu.value || undefined).catch(toast.error);
    menu.value = content.encoding ?? '';
  }
</script>

<label class="flex-row tiny">
  <span class="muted">{content.encoding ? 'Read as' : 'Wrong letters? Read as'}</span>
  <select aria-label="Encoding" value={content.encoding ?? ''} onchange={choose}>
    <option value="">{guessed && !content.encoding ? `${guessed}, by a guess` : 'Guess'}</option>
    {#each Object.entries(ENCODINGS) as [name, script] (name)}
      <option value={name}>{script} ({name})</option>
    {/each}
  </select>
</label>

<style>
  label {
    flex: none;
    gap: var(--space-1);
    padding: 0 var(--space-4);
    border-bottom: 1px solid var(--border);
    white-space: nowrap;
  }

  select {
    min-width: 0;
    height: var(--control-sm);
    border: 0;
    background: var(--bg);
    field-sizing: content;
  }
</style>
