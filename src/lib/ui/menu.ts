import type { Icon } from './icon';

export interface MenuItem {
  label: string;
  icon?: Icon;
  danger?: boolean;
  disabled?: boolean;
  /** Draws a line above the item. */
  separated?: boolean;
  onselect: () => void;
}
