import { MediaQuery } from 'svelte/reactivity';

/** Where side panels become sheets. Style sheets use the same width. */
export const phone = new MediaQuery('max-width: 767px');

/** Where the keyboard is on the screen, so that taking focus covers half of it. */
export const touch = new MediaQuery('pointer: coarse');
