<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import IconButton from './IconButton.svelte';
  import Overlay from './Overlay.svelte';

  interface Props {
    title: string;
    description?: string;
    /** `lg` has a fixed height and an unpadded body, and fills a phone's screen. */
    size?: 'sm' | 'md' | 'lg';
    onclose: () => void;
    children?: Snippet;
    /** The buttons at the foot. */
    actions?: Snippet;
  }

  let { title, description, size = 'sm', onclose, children, actions }: Props = $props();
  const id = $props.id();
</script>

<Overlay {onclose}>
  {#snippet panel(attributes)}
    <div
      {...attributes}
      class={['dialog', size]}
      aria-labelledby="{id}-title"
      aria-describedby={description && `${id}-description`}
    >
      <h2 id="{id}-title" class="truncate">{title}</h2>
      <div class="body wraps">
        {#if description}<p id="{id}-description" class="muted">{description}</p>{/if}
        {@render children?.()}
      </div>
      {#if actions}<div class="actions cluster">{@render actions()}</div>{/if}
      <!-- Last in order, so that focus starts on the dialog's own first control. -->
      <div class="close"><IconButton icon={X} label="Close" onclick={onclose} /></div>
    </div>
  {/snippet}
</Overlay>

<style>
  .dialog {
    inset: 0;
    width: min(var(--width), 100% - var(--space-6));
    height: fit-content;
    max-height: calc(100% - var(--space-6));
    margin: auto;
    transition: scale var(--ease);

    @starting-style {
      scale: 0.97;
    }
  }

  .sm {
    --width: 27rem;
  }

  .md {
    --width: 38rem;
  }

  .lg {
    --width: 56rem;
    height: 42rem;
  }

  h2 {
    flex: none;
    padding: 0 56px 0 20px;
    font-size: var(--text-lg);
    line-height: 56px;
  }

  .body {
    display: flex;
    flex: 1 1 auto;
    flex-direction: column;
    gap: var(--space-3);
    min-height: 0;
    padding: 2px 20px 20px;
    overflow: auto;
  }

  .lg .body {
    padding: 0;
    border-top: 1px solid var(--border);
  }

  .actions {
    justify-content: flex-end;
    padding: 0 20px 20px;
  }

  .lg .actions {
    padding-block: var(--space-3);
    border-top: 1px solid var(--border);
  }

  .close {
    position: absolute;
    top: calc((56px - var(--control)) / 2);
    right: var(--space-3);
  }

  @media (max-width: 767px) {
    .lg {
      width: 100%;
      height: 100%;
      max-height: none;
      padding-bottom: env(safe-area-inset-bottom);
      border: 0;
      border-radius: 0;
    }
  }
</style>
