import { oneLine, plainLine, tableOf, type Block } from './markdown';
import { leftOut } from './pictures';
import { numberWriter } from './sheets/cell-text';
import { childOf, elementsOf, find, findAll, textOf, type Element } from './xml';

const MOST_POINTS = 200;

/** A chart's kind and title, and the values that were saved with it or else the cells it draws. */
export function chartBlocks(root: Element | undefined): Block[] {
  const chart = childOf(root, 'chart');
  const plots = elementsOf(childOf(chart, 'plotArea')).filter(({ name }) => name.endsWith('Chart'));
  const title = labelOf(childOf(chart, 'title'));
  if (plots.length === 0) return [leftOut('Chart', title)];
  const series = plots
    .flatMap((plot) => elementsOf(plot, 'ser'))
    .map((one, index) => ({
      name: labelOf(childOf(one, 'tx')) || `Series ${index + 1}`,
      categories: childOf(one, 'cat') ?? childOf(one, 'xVal'),
      values: childOf(one, 'val') ?? childOf(one, 'yVal'),
    }));
  const kinds = [...new Set(plots.map(({ name }) => name.replace(/(3D)?Chart$/, '')))].join(
    ' and ',
  );
  const cells = series.map(({ values }) => textOf(find(values, 'f'))).filter(Boolean);
  const columns = series.map(({ values }) => pointsOf(values));
  const count = Math.max(0, ...columns.map(({ length }) => length));
  const isListed = count > 0 && count <= MOST_POINTS;
  const drawn = isListed || cells.length === 0 ? '' : `, of ${plainLine(cells.join(' and '))}`;
  const mark = `[Chart (${kinds})${drawn}${count > MOST_POINTS ? ', values left out' : ''}${title && `: ${plainLine(title)}`}]`;
  if (!isListed) return [mark];
  const categories = series.map((one) => pointsOf(one.categories));
  // The series of a scatter chart need not share their x values.
  const isOwn = categories.map(
    (own, at) => at === 0 || (own.length > 0 && own.join() !== categories[0]!.join()),
  );
  const rowOf = (category: (at: number) => string, value: (at: number) => string): Block[][] =>
    series
      .flatMap((_, at) => (isOwn[at] ? [category(at), value(at)] : [value(at)]))
      .map((text) => [plainLine(text)]);
  const rows = Array.from({ length: count }, (_, point) =>
    rowOf(
      (at) => categories[at]![point] ?? '',
      (at) => columns[at]![point] ?? '',
    ),
  );
  return [
    mark,
    ...tableOf([
      rowOf(
        () => 'Category',
        (at) => series[at]!.name,
      ),
      ...rows,
    ]),
  ];
}

function labelOf(label: Element | undefined): string {
  const lines = findAll(childOf(label, 'tx') ?? label, 'p').map((p) =>
    findAll(p, 't').map(textOf).join(''),
  );
  return oneLine(lines.join(' ').trim() || textOf(find(label, 'v')));
}

function pointsOf(data: Element | undefined): string[] {
  const pattern = textOf(find(data, 'formatCode'));
  const write = numberWriter(pattern, false);
  const points: string[] = [];
  for (const point of findAll(data, 'pt')) {
    const index = Math.min(Number(point.attributes.idx ?? points.length), MOST_POINTS);
    const text = textOf(childOf(point, 'v'));
    const shown = pattern && text && !Number.isNaN(Number(text)) ? write(Number(text)) : text;
    // Categories of several levels come innermost first.
    points[index] = points[index] ? `${shown} ${points[index]}` : shown;
  }
  return points;
}
