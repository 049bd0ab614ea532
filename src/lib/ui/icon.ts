import type { Component } from 'svelte';

/** A Lucide icon, imported on its own: `import X from '@lucide/svelte/icons/x'`. */
export type Icon = Component<{ size?: number; strokeWidth?: number }>;
