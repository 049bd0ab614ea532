<!-- @component An open menu beside an element or a point. `Menu` adds the button that opens it. -->
<script lang="ts">
  import { DropdownMenu } from 'bits-ui';
  import type { MenuItem } from './menu';
  import { toast } from './toasts.svelte';

  interface Props {
    label: string;
    items: MenuItem[];
    anchor: HTMLElement | { getBoundingClientRect: () => DOMRect };
    align?: 'start' | 'end';
    onclose: () => void;
  }

  let { label, items, anchor, align = 'end', onclose }: Props = $props();

  const opener = document.activeElement;
  const isByKeyboard = opener?.matches(':focus-visible');
  let menu = $state<HTMLElement | null>(null);

  /** bits-ui would do this, had it been loaded in time to hear the key that opened the menu. */
  function focusFirstItem(event: Event): void {
    const first = menu?.querySelector<HTMLElement>('[role="menuitem"]:not([data-disabled])');
    if (!isByKeyboard || !first) return;
    event.preventDefault();
    first.focus({ preventScroll: true });
  }

  /** Focus goes back first, so that a dialog opened by the item returns it there in turn. */
  function close(): void {
    if (opener instanceof HTMLElement) opener.focus();
    onclose();
  }

  function choose(item: MenuItem): void {
    close();
    Promise.resolve(item.onselect()).catch(toast.error);
  }
</script>

<DropdownMenu.Root bind:open={() => true, close}>
  <DropdownMenu.Portal>
    <DropdownMenu.Content
      bind:ref={menu}
      onOpenAutoFocus={focusFirstItem}
      customAnchor={anchor}
      {align}
      sideOffset={4}
      collisionPadding={8}
      preventScroll={false}
      trapFocus={false}
      onCloseAutoFocus={(event) => event.preventDefault()}
      aria-label={label}
    >
      {#snippet child({ wrapperProps, props })}
        <div {...wrapperProps}>
          <div {...props} class="menu panel">
            {#each items as item (item.label)}
              {#if item.separated}<hr />{/if}
              <DropdownMenu.Item
                disabled={item.disabled}
                closeOnSelect={false}
                onSelect={() => choose(item)}
              >
                {#snippet child({ props })}
                  <div {...props} class={['item flex-row wraps', item.danger && 'text-danger']}>
                    {#if item.icon}<item.icon size={16} strokeWidth={1.75} />{/if}
                    {item.label}
                  </div>
                {/snippet}
              </DropdownMenu.Item>
            {/each}
          </div>
        </div>
      {/snippet}
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>

<style>
  .menu {
    z-index: var(--layer-menu);
    min-width: 11rem;
    max-width: var(--bits-floating-available-width);
    max-height: var(--bits-floating-available-height);
    padding: var(--space-1);
    overflow-y: auto;
    outline: none;
    box-shadow: var(--shadow-lg);
  }

  .item {
    gap: 10px;
    min-height: var(--control);
    padding: 0 10px;
    border-radius: var(--radius-md);
    outline: none;
    cursor: pointer;
  }

  .item[data-highlighted] {
    background: var(--bg-active);
  }

  .item[data-disabled] {
    cursor: default;
    opacity: 0.4;
  }

  hr {
    margin: var(--space-1);
    border: 0;
    border-top: 1px solid var(--border);
  }
</style>
