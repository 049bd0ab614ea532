import { MediaQuery } from 'svelte/reactivity';

/** Where side panels become sheets. Style sheets use the same width. */
export const phone = new MediaQuery('max-width: 767px');

/** Where the conversations fit beside a chat and an open file. */
export const wide = new MediaQuery('min-width: 1800px');

/** Where the keyboard is on the screen, so that taking focus covers half of it. */
export const touch = new MediaQuery('pointer: coarse');
