import { createContext } from 'svelte';
import type { Attachment } from 'svelte/attachments';
import { on } from 'svelte/events';
import type { Place } from '#protocol/place';

export interface Pointed {
  place: Place;
  /** Stands in for a quote where there are no words. */
  picture?: () => Promise<Blob | null>;
}

/** A tap on the button may end the selection before it counts as a click. */
const LINGER_MS = 300;

/** What the user has picked in the viewer, to ask about. */
export class Pointing {
  pointed = $state.raw<Pointed>();
  /** A drag marks an area, and does not scroll. */
  isMarking = $state(false);

  constructor(readonly ask: (pointed: Pointed) => void) {}
}

const [getPointing, providePointing, hasPointing] = createContext<Pointing>();

export { providePointing };

/** Nothing outside the viewer, as for an earlier version of a file. */
export function usePointing(): Pointing | undefined {
  return hasPointing() ? getPointing() : undefined;
}

/** For the element that holds a view's text. `placeOf` says where a selection starts. */
export function useSelection(placeOf: (range: Range, text: string) => Place): Attachment {
  const pointing = usePointing();
  let own: Pointed | undefined;
  return (element) =>
    pointing &&
    on(document, 'selectionchange', () => {
      const selection = getSelection();
      const [last, text] = [own, selection?.toString().trim()];
      const range = text && selection?.getRangeAt(0);
      if (range && element.contains(range.startContainer)) {
        pointing.pointed = own = { place: { text, ...placeOf(range, text) } };
      } else
        setTimeout(() => pointing.pointed === last && (pointing.pointed = undefined), LINGER_MS);
    });
}

/** The number in the `data-` attribute of that name around the start of a selection. */
export function numberAt({ startContainer }: Range, name: string): number | undefined {
  const element = startContainer instanceof Element ? startContainer : startContainer.parentElement;
  return Number(element?.closest(`[data-${name}]`)?.getAttribute(`data-${name}`)) || undefined;
}

export function textBefore(root: Element, { startContainer, startOffset }: Range): string {
  const before = new Range();
  before.setStart(root, 0);
  before.setEnd(startContainer, startOffset);
  return before.toString();
}
