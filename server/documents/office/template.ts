// A template has little text. What it is for is its design, so that is what it reads as.
import type { Archive } from './archive';
import { asideOf, plainLine, tableOf, type Block } from './markdown';
import { childOf, elementsOf, find, findAll, switchOf, valueOf, type Element } from './xml';

const EMU_PER_CM = 360_000;
const TWIPS_PER_CM = 567;
const TYPES = '[Content_Types].xml';

/** Nothing for a file that is no template. */
export function templateBlocks(archive: Archive, main: string): Block[] {
  const types = main && archive.has(TYPES) ? String(archive.read(TYPES)) : '';
  if (!/\.template[.\w]*\.main/.test(types)) return [];
  const [root, relations] = [archive.xml(main), archive.relationsOf(main)];
  const styles = archive.optionalXml(relations.targetOf('styles'));
  const masters = elementsOf(childOf(root, 'sldMasterIdLst')).flatMap(
    ({ attributes }) => relations.get(attributes.id)?.target ?? [],
  );
  const cellStyles = findAll(styles, 'cellStyle').map(({ attributes }) => attributes.name);
  return [
    '[Template]',
    fact('Slide size', centimetres(childOf(root, 'sldSz'), ['cx', 'cy'], EMU_PER_CM)),
    fact('Page size', centimetres(find(root, 'pgSz'), ['w', 'h'], TWIPS_PER_CM)),
    ...(masters.length > 0 ? masters : [main]).flatMap((part) => [
      ...themeBlocks(archive.optionalXml(archive.relationsOf(part).targetOf('theme'))),
      ...(part === main ? [] : layoutTable(archive, part)),
    ]),
    ...styleTable(styles),
    fact('Cell styles', cellStyles.join(', ')),
    fact('Placeholders', findAll(root, 'sdtPr').flatMap(controlName).join(', ')),
  ];
}

function themeBlocks(theme: Element | undefined): Block[] {
  const fontOf = (name: string): string =>
    find(find(theme, name), 'latin')?.attributes.typeface ?? '';
  const colours = elementsOf(find(theme, 'clrScheme')).flatMap((slot) =>
    elementsOf(slot).map(
      ({ attributes }) => `${slot.name} #${attributes.lastClr ?? attributes.val}`,
    ),
  );
  return [
    fact('Heading font', fontOf('majorFont')),
    fact('Body font', fontOf('minorFont')),
    fact('Colours', colours.join(', ')),
  ];
}

/** Layouts are numbered from 0 and placeholders by `idx`, as python-pptx finds them. */
function layoutTable(archive: Archive, masterPart: string): Block[] {
  const [master, relations] = [archive.xml(masterPart), archive.relationsOf(masterPart)];
  const rows = findAll(master, 'sldLayoutId').map(({ attributes }, index) => {
    const layout = archive.optionalXml(relations.get(attributes.id)?.target);
    const placeholders = findAll(layout, 'sp').flatMap((shape) => placeholderOf(shape, master));
    return [String(index), childOf(layout, 'cSld')?.attributes.name, placeholders.join('; ')];
  });
  return table(['Layout', 'Name', 'Placeholders: idx, type, size and place'], rows);
}

function placeholderOf(shape: Element, master: Element): string[] {
  const mark = find(shape, 'ph');
  const { idx = '0', type = 'content' } = mark?.attributes ?? {};
  if (!mark || /^(dt|ftr|sldNum)$/.test(type)) return [];
  const role = /^(title|ctrTitle)$/.test(type) ? 'title' : 'body';
  const inherited = findAll(master, 'sp').find((one) => find(one, 'ph')?.attributes.type === role);
  const box = find(shape, 'xfrm') ?? find(inherited, 'xfrm');
  const size = centimetres(childOf(box, 'ext'), ['cx', 'cy'], EMU_PER_CM);
  const place = centimetres(childOf(box, 'off'), ['x', 'y'], EMU_PER_CM, ', ');
  return [`${idx} ${type}${box ? ` ${size} at ${place}` : ''}`];
}

/** Word's own gallery, and the styles that the template's maker added. */
function styleTable(styles: Element | undefined): Block[] {
  const isOffered = (style: Element): boolean =>
    !!(switchOf(style, 'qFormat') ?? style.attributes.customStyle) &&
    !(style.attributes.type === 'character' && childOf(style, 'link'));
  const rows = elementsOf(styles, 'style')
    .filter(isOffered)
    .map((style) => {
      const run = childOf(style, 'rPr');
      const [size, colour] = [valueOf(run, 'sz'), valueOf(run, 'color')];
      const look = [
        childOf(run, 'rFonts')?.attributes.ascii,
        size && `${Number(size) / 2} pt`,
        switchOf(run, 'b') && 'bold',
        switchOf(run, 'i') && 'italic',
        colour && colour !== 'auto' && `#${colour}`,
      ];
      return [valueOf(style, 'name'), style.attributes.type, look.filter(Boolean).join(', ')];
    });
  return table(['Style', 'For', 'Look'], rows);
}

function controlName(control: Element): string | [] {
  return valueOf(control, 'alias') || valueOf(control, 'tag') || [];
}

function centimetres(of: Element | undefined, names: string[], unit: number, by = ' × '): string {
  if (!of) return '';
  return `${names.map((name) => (Number(of.attributes[name]) / unit).toFixed(1)).join(by)} cm`;
}

function fact(label: string, text: string): Block {
  return asideOf(label, plainLine(text));
}

function table(header: string[], rows: (string | undefined)[][]): Block[] {
  if (rows.length === 0) return [];
  return tableOf([header, ...rows].map((row) => row.map((cell = '') => [plainLine(cell)])));
}
