<script lang="ts">
  import Button, { type ButtonProps } from './Button.svelte';
  import type { Icon } from './icon';

  let { label, ...rest }: Omit<ButtonProps, 'children'> & { label: string; icon: Icon } = $props();
</script>

<Button variant="ghost" aria-label={label} title={label} {...rest} />
