import { marksIn } from '#protocol/search/hits';
import type { Query } from '#protocol/search/query';

/** Styled in MessageList. */
const HIGHLIGHT = 'search-match';
/** The virtual list goes on correcting its position until its turns have stopped changing size. */
const STILL_MS = 200;
const LONGEST_WAIT_MS = 3000;

interface Wanted {
  turnId: string;
  isInAnswer: boolean;
  query: Query;
}

/** Marks a search's words in a message, without touching its elements, and scrolls to the first. */
export async function showMatch(scroller: HTMLElement, wanted: Wanted): Promise<void> {
  const answer = await onceStill(() => scroller.querySelector(`[data-turn="${wanted.turnId}"]`));
  const message = wanted.isInAnswer ? answer : answer?.previousElementSibling;
  if (!message) return;
  const ranges = matchesIn(message, wanted.query);
  // Firefox has highlights only from version 140.
  CSS.highlights?.set(HIGHLIGHT, new Highlight(...ranges));
  const { top } = (ranges[0] ?? message).getBoundingClientRect();
  scroller.scrollBy(0, top - scroller.getBoundingClientRect().top - scroller.clientHeight / 3);
}

async function onceStill(find: () => Element | null): Promise<Element | null> {
  const start = performance.now();
  let [since, lastBottom] = [start, NaN];
  for (;;) {
    const now = await new Promise<number>(requestAnimationFrame);
    const element = find();
    const bottom = element?.getBoundingClientRect().bottom ?? NaN;
    if (bottom !== lastBottom) [since, lastBottom] = [now, bottom];
    if (now - since > STILL_MS || now - start > LONGEST_WAIT_MS) return element;
  }
}

function matchesIn(message: Element, query: Query): Range[] {
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode());) {
    for (const [start, end] of marksIn(node.textContent ?? '', query).marks) {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      if (range.getClientRects().length > 0) ranges.push(range);
    }
  }
  return ranges;
}
