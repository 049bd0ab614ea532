import type { Icon } from './icon';

export interface MenuItem {
  label: string;
  icon?: Icon;
  danger?: boolean;
  disabled?: boolean;
  /** Draws a line above the item. */
  separated?: boolean;
  /** If it gives a promise that is rejected, the user is told why. */
  onselect: () => unknown;
}
