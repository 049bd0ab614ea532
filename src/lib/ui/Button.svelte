<!-- @component If `onclick` gives a promise that is rejected, the user is told why. -->
<script lang="ts" module>
  import type { HTMLAnchorAttributes, HTMLButtonAttributes } from 'svelte/elements';
  import type { Icon } from './icon';

  export interface ButtonProps
    extends HTMLButtonAttributes, Pick<HTMLAnchorAttributes, 'href' | 'download' | 'target'> {
    variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
    size?: 'md' | 'sm';
    icon?: Icon;
    /** Shows a spinner and takes no clicks, but keeps the focus, as a disabled button would not. */
    busy?: boolean;
    /** Takes both clicks of a double click, as a stepper should. */
    repeats?: boolean;
  }
</script>

<script lang="ts">
  import Spinner from './Spinner.svelte';
  import { toast } from './toasts.svelte';

  let {
    variant = 'secondary',
    size = 'md',
    icon: Glyph,
    busy = false,
    repeats = false,
    disabled,
    onclick,
    class: extra,
    children,
    ...rest
  }: ButtonProps = $props();

  const glyphSize = $derived(size === 'sm' ? 15 : children ? 16 : 18);

  /** A double click's second half would act twice, or on whatever has moved under the pointer. */
  function click(event: MouseEvent & { currentTarget: HTMLButtonElement }): void {
    const isEcho = event.detail === 2 && !repeats && rest['aria-pressed'] === undefined;
    if (busy || isEcho) event.preventDefault();
    else Promise.resolve(onclick?.(event)).catch(toast.error);
  }
</script>

<svelte:element
  this={rest.href ? 'a' : 'button'}
  type={rest.href ? undefined : 'button'}
  class={['button', variant, size, !children && 'square', extra]}
  aria-disabled={busy || undefined}
  {...{ disabled: disabled || undefined, onclick: click, ...rest }}
>
  {#if busy}
    <Spinner size={glyphSize} />
  {:else if Glyph}
    <Glyph size={glyphSize} strokeWidth={1.75} />
  {/if}
  {@render children?.()}
</svelte:element>

<style>
  .button {
    --height: var(--control);
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--height);
    padding: 0 var(--space-3);
    border: 1px solid transparent;
    border-radius: var(--radius-md);
    color: var(--text);
    font-size: var(--text-md);
    font-weight: 500;
    text-decoration: none;
    white-space: nowrap;
    transition: background-color var(--ease);
  }

  .sm {
    --height: var(--control-sm);
    padding: 0 10px;
    font-size: var(--text-sm);
  }

  .square {
    width: var(--height);
    padding: 0;
  }

  .primary {
    --hover: var(--accent-hover);
    background: var(--accent);
    color: var(--on-accent);
  }

  .secondary {
    --hover: var(--bg-hover);
    border-color: var(--border-strong);
    background: var(--bg-raised);
  }

  .ghost {
    --hover: var(--bg-hover);
    color: var(--text-muted);
  }

  .ghost:is([aria-pressed='true'], [aria-expanded='true']) {
    background: var(--bg-active);
    color: var(--text);
  }

  .danger {
    --hover: color-mix(in srgb, var(--danger) 88%, var(--text));
    background: var(--danger);
    color: var(--bg);
  }

  .button:is(:disabled, [aria-disabled]) {
    cursor: default;
    opacity: 0.4;
  }

  @media (hover: hover) {
    .button:hover:not(:disabled) {
      background: var(--hover);
    }

    .ghost:hover:not(:disabled) {
      color: var(--text);
    }
  }
</style>
