import katex from 'katex';
import 'katex/dist/katex.min.css';

/** False if it is not a formula that KaTeX can read. */
export function typeset(tex: string, displayMode: boolean, element: HTMLElement): boolean {
  try {
    // Without trust, no command makes a link or loads a picture (S4).
    katex.render(tex, element, { displayMode, trust: false, strict: false, maxSize: 20 });
    return true;
  } catch {
    return false;
  }
}
