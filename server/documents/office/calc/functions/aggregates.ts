// Functions that make one value of many.
import { Area, type Cell } from '../cells';
import { blockOf, firstOf, gridOf, partOf } from '../scope';
import type { Definition, Scope, Value } from '../scope';
import { BAD_NUMBER, BAD_VALUE, BY_ZERO, caught, CellError, compare, COMPARISONS } from '../values';
import { errorOf, fail, Grid, NOT_FOUND, numberInText, numbersIn, patternOf } from '../values';
import { PLAIN_NUMBER, toNumber, toText, type Scalar } from '../values';
import { borrow } from './iron-calc';
import { add } from './scalars';

type Total = (values: Scalar[]) => Scalar;

const sum = (values: Scalar[]): number => numbersIn(values).reduce(add, 0);
const count = (values: Scalar[]): number =>
  values.filter((each) => typeof each === 'number').length;
const extreme =
  (pick: (a: number, b: number) => number): Total =>
  (values) => {
    const numbers = numbersIn(values);
    return numbers.reduce((a, b) => pick(a, b), numbers[0] ?? 0);
  };

const TOTALS = {
  SUM: sum,
  COUNT: count,
  COUNTA: (values) => values.filter((each) => each !== null).length,
  AVERAGE: (values) => (numbersIn(values).length > 0 ? sum(values) / count(values) : BY_ZERO),
  MAX: extreme(Math.max),
  MIN: extreme(Math.min),
} satisfies Record<string, Total>;

/** In the order of their numbers in SUBTOTAL and AGGREGATE. */
const NUMBERED =
  `AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV.S STDEV.P SUM VAR.S VAR.P MEDIAN MODE.SNGL
  LARGE SMALL PERCENTILE.INC QUARTILE.INC PERCENTILE.EXC QUARTILE.EXC`.split(/\s+/);
const TAKES_NO_RANK = 13;

function valuesOf(scope: Scope, args: Value[], direct = (value: Scalar) => value): Scalar[] {
  const lists = args.flat().map((arg = null) => {
    const isBlock = arg instanceof Area || arg instanceof Grid;
    return isBlock ? gridOf(arg, scope).values : [caught(() => direct(firstOf(arg, scope)))];
  });
  return lists.length > 1 ? ([] as Scalar[]).concat(...lists) : lists[0]!;
}

/** Text and booleans count as numbers only where they are given directly. */
function total(of: Total): Definition {
  return [
    'scope range range*',
    (scope: Scope, ...args: Value[]) => of(valuesOf(scope, args, toNumber)),
  ];
}

interface Criterion {
  holds: (value: Scalar) => boolean;
  /** What each value that meets it is like, if there is such a thing. */
  like?: Scalar;
}

function criterionOf(given: Scalar, { book }: Scope): Criterion {
  const [, sign = '', text] =
    (typeof given === 'string' && /^(<>|[<>]?=?)([^]*)/.exec(given)) || [];
  const wanted = text === undefined ? (given ?? 0) : valueTyped(text, book.is1904);
  const isLike = (value: Scalar): boolean => typeof value === typeof wanted && value !== null;
  if (/^[<>]=?$/.test(sign)) {
    return {
      holds: (value) =>
        wanted !== '' && isLike(value) && COMPARISONS[sign]!(compare(value, wanted)),
    };
  }
  const pattern = text && /[*?~]/.test(text) ? new RegExp(`^${patternOf(text)}$`, 'i') : undefined;
  const equals = (value: Scalar): boolean => {
    if (wanted === '') return value === null || (value === '' && !sign);
    if (typeof value !== 'string') return isLike(value) && compare(value, wanted) === 0;
    // For `<>`, Excel does not read a cell's text as a number.
    if (typeof wanted !== 'string' && sign === '<>') return false;
    if (PLAIN_NUMBER.test(value) && Number(value) === wanted) return true;
    return pattern?.test(value) ?? value.toLowerCase() === text?.toLowerCase();
  };
  if (sign === '<>') return { holds: (value) => !equals(value) };
  // Such as "Jan 2024", which is met by that date and by that text.
  const hasTwoForms = typeof wanted === 'number' && !!text && !PLAIN_NUMBER.test(text);
  return { holds: equals, like: pattern || hasTwoForms || wanted === '' ? undefined : wanted };
}

/** What a cell would hold if the text were typed into it. */
function valueTyped(text: string, is1904: boolean): Scalar {
  if (/^(true|false)$/i.test(text)) return /^t/i.test(text);
  if (/^#(N\/A|[A-Z/0]+[!?])$/.test(text)) return errorOf(text);
  return numberInText(text, is1904) ?? text;
}

/** The places that meet every criterion, and how many more do beyond the sheet's last cell. */
function meeting(
  scope: Scope,
  pairs: Value[],
  shape = blockOf(pairs[0]!, scope),
): [number[], number] {
  let places: number[] | undefined;
  let unused = shape.height * shape.width;
  for (let at = 0; at < pairs.length; at += 2) {
    const block = blockOf(pairs[at]!, scope);
    if (block.height !== shape.height || block.width !== shape.width) throw BAD_VALUE;
    const grid = gridOf(block, scope);
    const { holds, like } = criterionOf(pairs[at + 1] as Scalar, scope);
    places ??= like === undefined ? [...grid.values.keys()] : grid.placesOf(like);
    places = places.filter((place) => holds(grid.values[place]!));
    unused = holds(null) ? Math.min(unused, shape.height * shape.width - grid.values.length) : 0;
  }
  return [places!, unused];
}

function countIfs(scope: Scope, ...pairs: Value[]): number {
  const [places, unused] = meeting(scope, pairs);
  return places.length + unused;
}

function totalIfs(of: Total): (scope: Scope, range: Value, ...pairs: Value[]) => Scalar {
  return (scope, range, ...pairs) => {
    const [places] = meeting(scope, pairs, blockOf(range, scope));
    const { values } = gridOf(range, scope);
    return of(places.map((place) => values[place]!));
  };
}

/** The range to total starts where it is given, but takes the size of the one that is tested. */
function totalIf(of: Total): Definition {
  return [
    'scope range any range?',
    (scope: Scope, tested: Value, criterion: Scalar, range = tested) => {
      const { height, width } = blockOf(tested, scope);
      const totalled = partOf(blockOf(range, scope), 0, 0, height, width);
      return totalIfs(of)(scope, totalled, tested, criterion);
    },
  ];
}

function sumProduct(first: Grid, ...others: Grid[]): Scalar {
  if (others.some(({ height, width }) => height !== first.height || width !== first.width))
    return BAD_VALUE;
  const factor = (value: Scalar): number => numbersIn([value])[0] ?? 0;
  return sum(
    first.values.map((value, at) =>
      others.reduce((product, { values }) => product * factor(values[at]!), factor(value)),
    ),
  );
}

/** Leaves out filtered rows, other subtotals, and whatever `skips` says. */
function subtotal(
  scope: Scope,
  number: number,
  args: Value[],
  skips: { hidden: boolean; errors?: boolean; totals?: boolean },
): Value {
  const name = NUMBERED[Math.trunc(number) - 1] ?? fail(BAD_VALUE);
  const rank = number > TAKES_NO_RANK ? [firstOf(args.pop()!, scope)] : [];
  const isTotal = (cell?: Cell): boolean =>
    /\b(SUBTOTAL|AGGREGATE)\(/i.test(cell?.formula?.text ?? '');
  const values = args.flat().flatMap((arg) => {
    if (!(arg instanceof Area)) return gridOf(arg, scope).values;
    const { sheet, row, column } = arg;
    const { height, width } = scope.cells.usedPartOf(arg);
    return Grid.of(height, width, (down, across) => {
      const at = row + down;
      const isFiltered = sheet.filtered.some(
        (area) => at > area.row && at < area.row + area.height,
      );
      if (sheet.hiddenRows.has(at) && (skips.hidden || isFiltered)) return null;
      return skips.totals && isTotal(sheet.at(at, column + across))
        ? null
        : scope.cells.valueAt(sheet, at, column + across);
    }).values;
  });
  const kept = values.filter((value) => !(skips.errors && value instanceof CellError));
  if (name in TOTALS) return TOTALS[name as keyof typeof TOTALS](kept);
  return borrow(name, [new Grid(kept.length, 1, kept), ...rank]);
}

function ranked(fromTop: boolean): Definition {
  return [
    'scope range number',
    (scope: Scope, list: Value, rank: number) => {
      const all = Array.isArray(list) ? valuesOf(scope, list) : undefined;
      const { sortedNumbers } = all ? new Grid(all.length, 1, all) : gridOf(list, scope);
      const place = fromTop ? sortedNumbers.length - Math.ceil(rank) : Math.ceil(rank) - 1;
      return sortedNumbers[place] ?? BAD_NUMBER;
    },
  ];
}

function rank(number: number, { sortedNumbers: all }: Grid, isRising = false): Scalar {
  const index = isRising ? all.indexOf(number) : all.lastIndexOf(number);
  return index < 0 ? NOT_FOUND : isRising ? index + 1 : all.length - index;
}

function textJoin(scope: Scope, separators: Grid, skipsEmpty: boolean, ...args: Value[]): string {
  const texts = valuesOf(scope, args)
    .map(toText)
    .filter((text) => text || !skipsEmpty);
  const between = separators.values.map(toText);
  return texts.map((text, at) => (at ? between[(at - 1) % between.length] + text : text)).join('');
}

export const AGGREGATES = Object.freeze<Record<string, Definition>>({
  ...Object.fromEntries(Object.entries(TOTALS).map(([name, of]) => [name, total(of)])),
  SUMIF: totalIf(sum),
  AVERAGEIF: totalIf(TOTALS.AVERAGE),
  SUMIFS: ['scope range range any range* any*', totalIfs(sum)],
  AVERAGEIFS: ['scope range range any range* any*', totalIfs(TOTALS.AVERAGE)],
  MAXIFS: ['scope range range any range* any*', totalIfs(TOTALS.MAX)],
  MINIFS: ['scope range range any range* any*', totalIfs(TOTALS.MIN)],
  COUNTIF: ['scope range any', countIfs],
  COUNTIFS: ['scope range any range* any*', countIfs],
  COUNTBLANK: ['scope range', (scope: Scope, range: Value) => countIfs(scope, range, '')],
  SUMPRODUCT: ['grid grid*', sumProduct],
  SUBTOTAL: [
    'scope number range range*',
    (scope: Scope, number: number, ...args: Value[]) =>
      subtotal(scope, number > 100 ? number - 100 : number, args, {
        hidden: number > 100,
        totals: true,
      }),
  ],
  AGGREGATE: [
    'scope number number array array*',
    (scope: Scope, number: number, option: number, ...args: Value[]) =>
      subtotal(scope, number, args, {
        hidden: option % 2 === 1,
        errors: option % 4 > 1,
        totals: option < 4,
      }),
  ],
  LARGE: ranked(true),
  SMALL: ranked(false),
  RANK: ['number grid boolean?', rank],
  'RANK.EQ': ['number grid boolean?', rank],
  CONCAT: [
    'scope range range*',
    (scope: Scope, ...args: Value[]) => valuesOf(scope, args).map(toText).join(''),
  ],
  TEXTJOIN: ['scope grid boolean range range*', textJoin],
});
