// Word and PowerPoint keep text in runs of one format each. These cut, make and join them.
import { escapeUTF8 } from 'entities';
import { tagOf, type Tag } from './markup';
import { piecesOf, type Piece } from './passages';

/** Only Word puts tabs and line breaks within runs, and drops space that is not marked to be kept. */
export function isInDeck(tag: Tag): boolean {
  return tag.ancestors().some(({ name }) => name === 'txBody');
}

export function setText(tag: Tag, text: string): void {
  if (/^\s|\s$|\s\s/.test(text) && !tag.open.includes('xml:space') && !isInDeck(tag)) {
    tag.open = tag.open.replace(/\/?>$/, ' xml:space="preserve"$&');
  }
  Object.assign(tag, { text, children: [escapeUTF8(text)] });
}

/** Moves what `tag` holds from `child` on into a twin that follows it, and gives that twin. */
export function splitBefore(tag: Tag, child: Tag): Tag {
  const settings = tag.child('rPr');
  const twin = tag.shell().append(...(settings ? [tagOf(String(settings))] : []));
  const moved = tag.children
    .slice(tag.children.indexOf(child))
    .filter((one) => typeof one !== 'string');
  tag.after(twin.append(...moved));
  return twin;
}

/** Cuts a paragraph's text at `cuts`, and gives the pieces from `from` to `to`, each as a run of its own. */
export function isolate(paragraph: Tag, from: number, to: number, cuts = [from, to]): Piece[] {
  const placed = (): (Piece & { start: number; end: number })[] => {
    let end = 0;
    return piecesOf(paragraph).map((piece) => {
      end += piece.text.length;
      return { ...piece, start: end - piece.text.length, end };
    });
  };
  for (const cut of cuts) {
    const pieceAtCut = () => placed().find(({ start, end }) => start < cut && cut < end);
    // Each half of a deck's field would be filled with the whole date, so it becomes text.
    const field = pieceAtCut();
    if (field?.run.name === 'fld') {
      field.run.after(...runsOf(paragraph, field.text, field.run.child('rPr')));
      field.run.remove();
    }
    const { tag, text, start } = pieceAtCut() ?? {};
    if (tag?.name !== 't') continue;
    const rest = tag.shell();
    tag.after(rest);
    setText(tag, text!.slice(0, cut - start!));
    setText(rest, text!.slice(cut - start!));
  }
  const inside = placed().filter(({ start, end }) => start < to && end > from);
  return inside.map(({ tag, text }) => {
    if (tag.parent === paragraph) return { tag, run: tag, text };
    const [previous, next] = [tag.sibling(-1), tag.sibling(1)];
    if (next) splitBefore(tag.parent!, next);
    if (previous && !previous.name.endsWith('Pr')) splitBefore(tag.parent!, tag);
    return { tag, run: tag.parent!, text };
  });
}

/** Runs for `paragraph` that hold `text`, with the format of `settings`. */
export function runsOf(paragraph: Tag, text: string, settings: Tag | undefined): Tag[] {
  const { prefix } = paragraph;
  const format = tagOf(String(settings ?? '<none/>').replaceAll('endParaRPr', 'rPr'));
  for (const name of ['ins', 'del', 'moveFrom', 'moveTo', 'rPrChange'])
    format.child(name)?.remove();
  const open = `<${prefix}r>${settings ? String(format) : ''}`;
  const isDeck = isInDeck(paragraph);
  return text.split(isDeck ? /(\n)/ : /([\n\t])/).flatMap((part) => {
    if (part === '\n' && isDeck) return tagOf(`<${prefix}br/>`);
    const space = isDeck ? '' : ' xml:space="preserve"';
    const mark = part === '\n' ? 'br' : part === '\t' && !isDeck && 'tab';
    const content = mark
      ? `<${prefix}${mark}/>`
      : `<${prefix}t${space}>${escapeUTF8(part)}</${prefix}t>`;
    return part ? tagOf(`${open}${content}</${prefix}r>`) : [];
  });
}

/** Makes one run again of neighbours that hold only text in one format, if one is not in `known`. */
export function rejoin(paragraph: Tag, known: ReadonlySet<Tag>): void {
  const holdsOneText = (run: Tag): boolean => {
    const content = run.tags().filter(({ name }) => name !== 'rPr');
    return run.name === 'r' && content.length === 1 && content[0]!.name === 't';
  };
  let last: Piece | undefined;
  for (const piece of piecesOf(paragraph)) {
    const { run, text } = piece;
    const isSameFormat = String(last?.run.child('rPr')) === String(run.child('rPr'));
    const isNew = !known.has(run) || !known.has(last?.run ?? run);
    const mayJoin = isNew && isSameFormat && holdsOneText(run);
    if (mayJoin && last?.run.sibling(1) === run && holdsOneText(last.run)) {
      setText(last.tag, last.tag.text + text);
      run.remove();
    } else last = piece;
  }
}
