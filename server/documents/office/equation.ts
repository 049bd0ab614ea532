// Equations as TeX between dollar signs, from Office's own notation or from MathML.
import { childOf, elementsOf, switchOf, textOf, valueOf, type Element } from './xml';

export function equationOf(math: Element): string {
  const tex = (math.name === 'math' ? fromMathMl(math) : fromOffice(math))
    .replace(/\s+/g, ' ')
    .trim();
  return tex && `$${tex}$`;
}

const scripts = (sub: string, sup: string): string => (sub && `_{${sub}}`) + (sup && `^{${sup}}`);
const root = (degree: string, base: string): string => `\\sqrt${degree && `[${degree}]`}{${base}}`;
const matrix = (rows: string[][]): string =>
  `\\begin{matrix}${rows.map((cells) => cells.join(' & ')).join(' \\\\ ')}\\end{matrix}`;
/** So that a power applies to all of `x+1`, and not to its last character. */
const unit = (base: string): string => (/^(.|[\d.]+|\(.*\))$/u.test(base) ? base : `{${base}}`);

function fromOffice(element: Element | undefined): string {
  if (!element || element.name.endsWith('Pr') || element.name === 'del') return '';
  const part = (name: string): string => fromOffice(childOf(element, name));
  const parts = (parent = element): string[] => elementsOf(parent, 'e').map(fromOffice);
  const settings = childOf(element, `${element.name}Pr`);
  const setting = (name: string, usual: string): string => valueOf(settings, name) ?? usual;
  switch (element.name) {
    case 't':
      return textOf(element);
    case 'f':
      return setting('type', '') === 'noBar'
        ? `{${part('num')} \\atop ${part('den')}}`
        : `\\frac{${part('num')}}{${part('den')}}`;
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return unit(part('e')) + scripts(part('sub'), part('sup'));
    case 'sPre':
      return `{}${scripts(part('sub'), part('sup'))}${part('e')}`;
    case 'rad':
      return root(switchOf(settings, 'degHide') ? '' : part('deg'), part('e'));
    case 'nary':
      return `${setting('chr', '∫')}${scripts(part('sub'), part('sup'))} ${part('e')}`;
    case 'd': {
      const inside = parts().join(setting('sepChr', '|'));
      const fence = (name: string, usual: string): string =>
        setting(name, usual).replace(/[{}]/, '\\$&');
      return fence('begChr', '(') + inside + fence('endChr', ')');
    }
    case 'func':
      return `${part('fName')} ${part('e')}`;
    case 'limLow':
      return part('e') + scripts(part('lim'), '');
    case 'limUpp':
      return part('e') + scripts('', part('lim'));
    case 'acc':
      return unit(part('e')) + setting('chr', '\u0302');
    case 'bar':
      return `\\${setting('pos', 'bot') === 'top' ? 'over' : 'under'}line{${part('e')}}`;
    case 'eqArr':
      return matrix(parts().map((line) => [line]));
    case 'oMathPara':
      return elementsOf(element, 'oMath').map(fromOffice).join(' \\\\ ');
    default:
      // PowerPoint wraps a whole equation in an element that has the same name as a matrix.
      if (childOf(element, 'mr')) return matrix(elementsOf(element, 'mr').map((row) => parts(row)));
      return elementsOf(element).map(fromOffice).join('');
  }
}

function fromMathMl(element: Element): string {
  if (element.name.startsWith('annotation')) return '';
  const children = elementsOf(element);
  if (children.length === 0) return textOf(element);
  if (element.name === 'mtable')
    return matrix(children.map((row) => elementsOf(row).map(fromMathMl)));
  const all = children.map(fromMathMl);
  const [first = '', second = '', third = ''] = all;
  switch (element.name) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`;
    case 'msup':
    case 'mover':
      return unit(first) + scripts('', second);
    case 'msub':
    case 'munder':
    case 'msubsup':
    case 'munderover':
      return unit(first) + scripts(second, third);
    case 'msqrt':
      return root('', all.join(''));
    case 'mroot':
      return root(second, first);
    case 'mfenced':
      return `${element.attributes.open ?? '('}${all.join(',')}${element.attributes.close ?? ')'}`;
    default:
      return all.join('');
  }
}
