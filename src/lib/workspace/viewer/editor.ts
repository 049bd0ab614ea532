import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { HighlightStyle, LanguageDescription, syntaxHighlighting } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { ChangeSet, Compartment, EditorState, StateField } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Place } from '#protocol/place';
import { applyReplacements, type Replacement } from './line-ends';
import type { Stop } from './office/stops';

export interface EditorOptions {
  name: string;
  text: string;
  /** Without it the text can only be read. */
  onchange?: (text: string) => void;
  onsave?: () => void;
}

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], color: 'var(--code-keyword)' },
  { tag: [tags.string, tags.regexp], color: 'var(--code-string)' },
  { tag: [tags.number, tags.atom, tags.bool, tags.null], color: 'var(--code-number)' },
  { tag: [tags.function(tags.variableName), tags.className], color: 'var(--code-name)' },
  { tag: [tags.comment, tags.meta], color: 'var(--code-comment)' },
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
]);

const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '1.6' },
  '.cm-content': { padding: '12px 0', caretColor: 'var(--text)' },
  '.cm-stop': { background: 'rgb(255 190 0 / 0.25)' },
  '.cm-wanted, .cm-wanted *': { background: '#ffd666', color: '#000' },
  '.cm-gutters': { background: 'none', border: 'none', color: 'var(--text-muted)' },
  '.cm-lineNumbers .cm-gutterElement': { padding: '0 6px 0 12px' },
});

/** Everything that changed since the editor opened. */
const changesSoFar = StateField.define<ChangeSet>({
  create: (state) => ChangeSet.empty(state.doc.length),
  update: (changes, transaction) => changes.compose(transaction.changes),
});

function replacementsIn(changes: ChangeSet): Replacement[] {
  const replacements: Replacement[] = [];
  changes.iterChanges((from, to, _start, _end, inserted) => {
    replacements.push({ from, to, text: inserted.toString() });
  });
  return replacements;
}

const marks = new Compartment();

/** Colours the stops, whose runs are lines, and scrolls to the current one. */
export function showStops(view: EditorView, stops: Stop[], current?: Stop): void {
  const { doc } = view.state;
  const spansOf = ({ slices = [] }: Stop): [number, number][] =>
    slices.map(({ run, start, end }) => {
      const { from, to } = doc.line(Math.min(run + 1, doc.lines));
      return [Math.min(from + start, to), Math.min(from + end, to)];
    });
  const ranges = stops.flatMap((stop) => {
    const isWanted = stop === current || stop.kind === 'passage';
    const mark = Decoration.mark({ class: isWanted ? 'cm-wanted' : 'cm-stop' });
    return spansOf(stop).flatMap(([from, to]) => (from < to ? mark.range(from, to) : []));
  });
  view.dispatch({
    effects: marks.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true))),
  });
  const [at] = (current && spansOf(current)[0]) ?? [];
  if (at !== undefined) view.dispatch({ effects: EditorView.scrollIntoView(at, { y: 'center' }) });
}

export function selectedIn(view: EditorView, { startContainer, startOffset }: Range): Place {
  return { line: view.state.doc.lineAt(view.posAtDOM(startContainer, startOffset)).number };
}

/** By what is drawn: the scroll height rests on estimates for the lines that are not. */
function showsEnd(view: EditorView): boolean {
  const { scrollDOM, state, defaultLineHeight } = view;
  const { top = Infinity } = view.coordsAtPos(state.doc.length) ?? {};
  const { bottom } = scrollDOM.getBoundingClientRect();
  return scrollDOM.scrollTop > 0 && top < bottom + defaultLineHeight;
}

/** Replaces only from the first difference on, so that a growing log keeps its place. */
export function showText(view: EditorView, text: string): void {
  const [old, next] = [view.state.doc.toString(), text.replace(/\r\n?/g, '\n')];
  if (old === next) return;
  let from = 0;
  while (old[from] === next[from]) from++;
  const follows = showsEnd(view);
  view.dispatch({ changes: { from, to: old.length, insert: next.slice(from) } });
  // Apart, as CodeMirror would clip the position to the old text.
  if (follows)
    view.dispatch({ effects: EditorView.scrollIntoView(next.length, { y: 'end', yMargin: 20 }) });
}

export function mountEditor(host: HTMLElement, options: EditorOptions): EditorView {
  const { name, text, onchange, onsave } = options;
  const language = new Compartment();
  const view = new EditorView({
    parent: host,
    doc: text,
    extensions: [
      changesSoFar,
      history(),
      lineNumbers(),
      theme,
      syntaxHighlighting(colours),
      language.of([]),
      marks.of([]),
      EditorView.lineWrapping,
      EditorView.editable.of(!!onchange),
      EditorState.readOnly.of(!onchange),
      EditorView.contentAttributes.of({ 'aria-label': `Text of ${name}`, tabindex: '0' }),
      keymap.of([
        { key: 'Mod-s', run: () => (onsave?.(), true) },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        onchange?.(applyReplacements(text, replacementsIn(state.field(changesSoFar))));
      }),
    ],
  });
  if (onchange) view.focus();
  LanguageDescription.matchFilename(languages, name)
    ?.load()
    .then(
      (support) => view.dispatch({ effects: language.reconfigure(support) }),
      // Editing works as well without colours.
      () => undefined,
    );
  return view;
}
