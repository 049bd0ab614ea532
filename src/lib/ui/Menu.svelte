<!-- @component A button with a menu. The popup and its positioning code load on first use. -->
<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import Button, { type ButtonProps } from './Button.svelte';
  import Lazy from './Lazy.svelte';
  import type { MenuItem } from './menu';

  interface Props extends ButtonProps {
    label: string;
    items: MenuItem[];
    align?: 'start' | 'end';
  }

  let {
    label,
    items,
    children,
    icon = children ? undefined : Ellipsis,
    align,
    ...rest
  }: Props = $props();
  let anchor = $state<HTMLElement>();
</script>

<Button
  variant="ghost"
  aria-label={label}
  title={label}
  {icon}
  {children}
  aria-haspopup="menu"
  aria-expanded={!!anchor}
  onclick={(event) => (anchor = anchor ? undefined : event.currentTarget)}
  {...rest}
/>
{#if anchor}
  <Lazy
    load={() => import('./MenuPopup.svelte')}
    {label}
    {items}
    anchor={anchor!}
    {align}
    onclose={() => (anchor = undefined)}
  />
{/if}
