<!-- @component One search over conversations and files. The keyboard stays in its field. -->
<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import X from '@lucide/svelte/icons/x';
  import { goto } from '$app/navigation';
  import { formatCount } from '#protocol/format';
  import { LONGEST_QUERY } from '#protocol/search/results';
  import { useChat } from '$lib/chat/chat.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Overlay from '$lib/ui/Overlay.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';
  import { phone } from '$lib/ui/viewport';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import { Finder } from './finder.svelte';
  import OptionRow from './OptionRow.svelte';
  import { conversationOption, fileOption, type Option } from './options';

  interface Props {
    typedAhead: string;
    onfocus: () => void;
    onclose: () => void;
  }

  let { typedAhead, onfocus, onclose }: Props = $props();

  const RECENT = 6;
  /** Of the chats, where files were found too and would else be out of sight. */
  const FIRST_CHATS = 5;

  const id = $props.id();
  const chat = useChat();
  const workspace = useWorkspace();
  const finder = new Finder();
  const { findings } = $derived(finder);

  const groups = $derived.by(() => {
    if (!findings) {
      const recent = finder.wanted ? [] : chat.conversations.slice(0, RECENT);
      const hits = recent.map((known) => ({ ...known, snippet: '', marks: [] }));
      return [{ label: 'Recent chats', options: hits.map(conversationOption) }];
    }
    const chats = findings.conversations.map(conversationOption);
    const more = findings.files.length > 0 ? chats.splice(FIRST_CHATS) : [];
    return [
      { label: 'Chats', options: chats },
      { label: 'Files', options: findings.files.map(fileOption) },
      { label: 'More chats', options: more },
    ];
  });
  const options = $derived(groups.flatMap((group) => group.options));
  const searched = $derived(findings?.text);
  /** Back to the first with each new search, but not when the same one is asked again. */
  let chosenKey = $derived<string | undefined>(void searched);
  const active = $derived(options.find(({ key }) => key === chosenKey) ?? options[0]);
  /** Enter was pressed ahead of the results. */
  let isOpenDue = $state(false);

  const idOf = (option: Option): string => `${id}-${options.indexOf(option)}`;

  $effect.pre(() => void (finder.text = typedAhead));
  $effect(() => {
    if (!isOpenDue || finder.isBehind) return;
    isOpenDue = false;
    if (active) open(active);
  });

  function open({ hit }: Option): void {
    const query = findings?.query;
    onclose();
    if ('path' in hit) {
      const { path, line, page, sheet, row } = hit;
      return workspace.show(
        path,
        line ? { line, page, sheet, row, query: query?.pieces.join(' ') } : undefined,
      );
    }
    const { id: conversationId, messageId, runId } = hit;
    if (phone.current) workspace.close();
    chat.sought = messageId && query ? { conversationId, messageId, runId, query } : undefined;
    void goto(conversationUrl(conversationId));
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === 'Enter') isOpenDue = true;
    else if (step && active) choose(options.at((options.indexOf(active) + step) % options.length));
    else return;
    event.preventDefault();
  }

  function choose(option?: Option): void {
    chosenKey = option?.key;
    if (option) document.getElementById(idOf(option))?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Overlay {onclose}>
  {#snippet panel(attributes)}
    <div {...attributes} class="dialog" aria-label="Search">
      <div class="field top-bar muted">
        {#if finder.isBehind}<Spinner size={18} label="Searching" />{:else}<Search size={18} />{/if}
        <input
          class="fill"
          bind:value={finder.text}
          role="combobox"
          aria-label="Search chats and files"
          aria-autocomplete="list"
          aria-controls="{id}-list"
          aria-expanded={options.length > 0}
          aria-activedescendant={active && idOf(active)}
          placeholder="Search chats and files"
          maxlength={LONGEST_QUERY}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          enterkeyhint="go"
          {onkeydown}
          {onfocus}
        />
        <IconButton icon={X} label="Close" onclick={onclose} />
      </div>
      {#key searched}
        <div id="{id}-list" role="listbox" aria-label="Results" hidden={options.length === 0}>
          {#each groups.filter((group) => group.options.length > 0) as group (group.label)}
            <div role="group" aria-label={group.label}>
              <div class="heading muted tiny semibold" aria-hidden="true">{group.label}</div>
              {#each group.options as option (option.key)}
                <OptionRow
                  id={idOf(option)}
                  {option}
                  query={findings?.query}
                  isActive={option === active}
                  onpointermove={() => (chosenKey = option.key)}
                  onclick={() => open(option)}
                />
              {/each}
            </div>
          {/each}
        </div>
      {/key}
      <div role="status" class="muted">
        {#if finder.failure}
          <p class="empty wraps">The search failed. {finder.failure}</p>
        {:else if findings && options.length === 0}
          <p class="empty wraps">Nothing found for “{findings.text}”</p>
        {:else if findings}
          <span class="visually-hidden">{formatCount(options.length, 'result')}</span>
        {:else if options.length === 0}
          <p class="empty wraps">Find a chat, a file’s name, or the words inside a document</p>
        {/if}
        {#if findings && finder.project}
          <p class="note">
            Only in {finder.project.name}.
            <Button size="sm" onclick={() => (finder.project = undefined)}>
              Search everywhere
            </Button>
          </p>
        {/if}
        {#if findings?.isFromDevice}
          <p class="note">Offline: only the chats and files on this device were searched.</p>
        {:else if findings?.pending}
          <p class="note">
            Still reading {formatCount(findings.pending, 'item')}. More may appear.
          </p>
        {/if}
        {#if findings?.unread?.count}
          <details class="note wraps">
            <summary>
              {formatCount(findings.unread.count, 'file')} could not be read in full
            </summary>
            {#each findings.unread.files as { path, problem } (path)}
              <p><strong>{path}</strong>: {problem}</p>
            {/each}
          </details>
        {/if}
      </div>
    </div>
  {/snippet}
</Overlay>

<style>
  .dialog {
    inset: 12vh 0 auto;
    width: min(42rem, 100% - var(--space-6));
    max-height: min(38rem, 76vh);
    margin-inline: auto;
  }

  .field {
    gap: 9px;
    padding-inline: 17px var(--space-2);
    border-bottom: 1px solid var(--border);
  }

  input {
    height: 100%;
    padding: 0;
    border: 0;
    outline: none;
    background: none;
    color: var(--text);
    font-size: var(--text-lg);
  }

  [role='listbox'] {
    padding: 0 var(--space-2) var(--space-2);
    overflow-y: auto;
    overscroll-behavior: contain;
  }

  .heading {
    padding: var(--space-3) 10px var(--space-1);
  }

  .empty {
    padding: var(--space-6) var(--space-4);
    text-align: center;
  }

  .note {
    padding: var(--space-2) 18px;
    border-top: 1px solid var(--border);
    background: var(--bg-subtle);
    font-size: var(--text-xs);
  }

  details {
    flex: none;
    max-height: 30dvh;
    overflow-y: auto;
  }

  details p {
    margin-top: var(--space-2);
  }

  @media (max-width: 767px) {
    .dialog {
      inset: 0;
      width: 100%;
      max-height: none;
      padding-block: env(safe-area-inset-top) env(safe-area-inset-bottom);
      border: 0;
      border-radius: 0;
    }
  }
</style>
