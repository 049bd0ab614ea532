// Colours stops in rendered text without touching its elements, which Svelte owns.
import type { Stop } from './office/stops';

export interface RenderedText {
  nodes: Node[];
  /** Each node's text, and a line end after the last in its block. */
  texts: string[];
}

export function textIn(root: Element): RenderedText {
  const nodes: Node[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) if (node.nodeValue) nodes.push(node);
  const blockOf = (node?: Node) => node?.parentElement?.closest('p, li, td, th, pre, .heading');
  const endOf = (at: number): string => (blockOf(nodes[at]) === blockOf(nodes[at + 1]) ? '' : '\n');
  return { nodes, texts: nodes.map((node, at) => node.nodeValue + endOf(at)) };
}

/** Until the returned function is called. The two highlights are styled in Scroller. */
export function paint(text: RenderedText, stop: Stop, isCurrent: boolean): () => void {
  const name = isCurrent || stop.kind === 'passage' ? 'current-stop' : 'stop';
  // Firefox has highlights only from version 140.
  if (CSS.highlights && !CSS.highlights.has(name)) CSS.highlights.set(name, new Highlight());
  const [highlight, ranges] = [CSS.highlights?.get(name), rangesOf(text, stop)];
  for (const range of ranges) highlight?.add(range);
  return () => ranges.forEach((range) => highlight?.delete(range));
}

export function reveal(text: RenderedText, stop: Stop): void {
  const [range] = rangesOf(text, stop);
  const element = range?.startContainer.parentElement;
  const scroller = element?.closest('[role="group"]');
  if (!range || !element || !scroller) return;
  element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  const { top, height } = scroller.getBoundingClientRect();
  scroller.scrollBy(0, range.getBoundingClientRect().top - top - height / 3);
}

export function rangesOf({ nodes }: RenderedText, { slices = [] }: Stop): Range[] {
  return slices.map(({ run, start, end }) => {
    const [node, range] = [nodes[run]!, new Range()];
    range.setStart(node, Math.min(start, node.nodeValue!.length));
    range.setEnd(node, Math.min(end, node.nodeValue!.length));
    return range;
  });
}
