<!-- @component The composer's text, with its `/` and `@` pickers. -->
<script lang="ts">
  import { tick } from 'svelte';
  import { commandOf } from '#protocol/chat-events';
  import { useSession } from '$lib/session/session.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import { useChat } from '../chat.svelte';
  import GrowingText from './GrowingText.svelte';
  import { asksToSend, belongsToIme } from './keys';
  import SuggestionList from './SuggestionList.svelte';
  import { Suggestions, type Suggestion } from './suggestions.svelte';
  import { complete, triggerAt, type Trigger } from './trigger';

  let { onsend }: { onsend: (event: KeyboardEvent) => void } = $props();
  const listId = $props.id();
  const { commands } = useSession();
  const workspace = useWorkspace();
  const chat = useChat();
  const suggestions = new Suggestions(workspace);

  let element = $state<HTMLTextAreaElement>();

  export function focus(): void {
    element?.focus();
  }

  function currentTrigger(): Trigger | undefined {
    return element && triggerAt(element.value, element.selectionStart);
  }

  async function choose({ value, entry }: Suggestion): Promise<void> {
    const trigger = currentTrigger();
    suggestions.close();
    if (!trigger) return;
    if (entry) commands.attach(chat.draftId, entry).catch(toast.error);
    const { text, caret } = complete(chat.draft.typed, trigger, value);
    chat.draft.typed = text;
    await tick();
    element?.setSelectionRange(caret, caret);
  }

  /** True if the key was meant for the open picker. */
  function steerPicker({ key, shiftKey }: KeyboardEvent): boolean {
    const { offer, current } = suggestions;
    if (offer && key === 'Escape') suggestions.close();
    else if (!current || shiftKey || !currentTrigger()) return false;
    else if (key === 'ArrowDown') suggestions.move(1);
    else if (key === 'ArrowUp') suggestions.move(-1);
    else if (key === 'Enter' || key === 'Tab') void choose(current);
    else return false;
    return true;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (belongsToIme(event)) return;
    if (steerPicker(event)) return event.preventDefault();
    if (!asksToSend(event)) return;
    event.preventDefault();
    suggestions.close();
    onsend(event);
  }
</script>

{#if suggestions.offer}
  <SuggestionList
    id={listId}
    offer={suggestions.offer}
    index={suggestions.index}
    onchoose={choose}
  />
{/if}
<GrowingText
  bind:element
  bind:value={chat.draft.typed}
  monospace={commandOf(chat.draft.text) !== undefined}
  id="composer"
  data-testid="composer"
  aria-label="Message"
  aria-autocomplete="list"
  aria-controls={suggestions.current && listId}
  aria-activedescendant={suggestions.current && `${listId}-${suggestions.index}`}
  placeholder={chat.activeRun
    ? 'Tell the agent something while it works'
    : 'Ask, or drop files here'}
  {onkeydown}
  oninput={() => suggestions.update(currentTrigger())}
  onblur={() => suggestions.close()}
/>
