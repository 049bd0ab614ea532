// Functions that choose between values, ask what a value is, or call a LAMBDA.
import { Area } from '../cells';
import { blockOf, firstOf, forEach, gridOf, lineOf, operandOf } from '../scope';
import type { Definition, Lambda, Scope, Value } from '../scope';
import { BAD_VALUE, caught, CellError, compare, fail, Grid, NOT_FOUND } from '../values';
import { toBoolean, toNumber, Unknown, type Scalar } from '../values';

type Lazy = (scope?: Scope) => Value;

/** `pick` gives the index of an option, or the result itself. Only what is chosen is calculated. */
function choosing(
  takes: string,
  pick: (test: Scalar, count: number) => number | [Scalar],
): Definition {
  return [
    `scope ${takes}`,
    (scope: Scope, first: Lazy, ...options: Lazy[]) => {
      const test = operandOf(first(), scope);
      if (!(test instanceof Grid)) {
        const picked = pick(test, options.length);
        return Array.isArray(picked) ? picked[0] : options[picked]!();
      }
      // Even within SUMPRODUCT, Excel does this only in an array formula.
      if (!test.values.every((each) => typeof each === 'number')) scope.found.wantsArray = true;
      const array = { ...scope, isArray: true };
      const all = options.map((option) => operandOf(option(array), array));
      return forEach([test, ...all], scope, ([one, ...values]) => {
        const picked = pick(one!, options.length);
        return Array.isArray(picked) ? picked[0] : values[picked]!;
      });
    },
  ];
}

/** Takes the booleans and numbers of all its arguments. */
function joining(join: (values: boolean[]) => boolean): Definition {
  return [
    'scope range range*',
    (scope: Scope, ...args: Value[]) => {
      const values = args.flat().flatMap((arg) => {
        if (!(arg instanceof Area || arg instanceof Grid))
          return typeof arg === 'string' && !/^(true|false)$/i.test(arg)
            ? []
            : firstOf(arg ?? false, scope);
        return gridOf(arg, scope).values.filter(
          (each) => each !== null && typeof each !== 'string',
        );
      });
      return values.length > 0 ? join(values.map(toBoolean)) : BAD_VALUE;
    },
  ];
}

function test(holds: (value: Scalar) => Scalar): Definition {
  return ['any', holds];
}

function ifs(...pairs: Scalar[]): Scalar {
  const at = pairs.findIndex((each, index) => index % 2 === 0 && toBoolean(each ?? false));
  return at < 0 ? NOT_FOUND : (pairs[at + 1] ?? null);
}

function switchOf(value: Scalar, ...cases: Scalar[]): Scalar {
  for (let at = 0; at + 1 < cases.length; at += 2) {
    const one = cases[at] ?? null;
    if (compare(value, one instanceof CellError ? fail(one) : one) === 0)
      return cases[at + 1] ?? null;
  }
  return cases.length % 2 ? (cases.at(-1) ?? null) : NOT_FOUND;
}

function lambdaIn(value: Value | undefined): Lambda {
  return typeof value === 'function' ? value : fail(new Unknown('it needs a LAMBDA written out'));
}

function called(scope: Scope, lambda: Value | undefined, ...args: Value[]): Scalar {
  const result = caught(() => lambdaIn(lambda)(...args));
  return firstOf(result, scope);
}

function byLine(isColumn: boolean): Definition {
  return [
    'scope array array',
    (scope: Scope, table: Value, lambda: Value) => {
      const block = blockOf(table, scope);
      const [height, width] = isColumn ? [1, block.width] : [block.height, 1];
      return Grid.of(height, width, (row, column) =>
        called(scope, lambda, lineOf(block, isColumn, row + column)),
      );
    },
  ];
}

export const LOGIC = Object.freeze<Record<string, Definition>>({
  IF: choosing('lazy lazy lazy?', (holds, count) =>
    toBoolean(holds) ? 0 : count > 1 ? 1 : [false],
  ),
  IFERROR: choosing('lazy lazy', (value) => (value instanceof CellError ? 0 : [value])),
  IFNA: choosing('lazy lazy', (value) => (value === NOT_FOUND ? 0 : [value])),
  CHOOSE: choosing('lazy lazy lazy*', (value, count) => {
    const index = Math.floor(toNumber(value)) - 1;
    return index >= 0 && index < count ? index : [BAD_VALUE];
  }),
  IFS: ['any any any* any*', ifs],
  SWITCH: ['value any any any*', switchOf],
  AND: joining((values) => !values.includes(false)),
  OR: joining((values) => values.includes(true)),
  NOT: ['boolean', (holds: boolean) => !holds],
  ISBLANK: test((value) => value === null),
  ISNUMBER: test((value) => typeof value === 'number'),
  ISTEXT: test((value) => typeof value === 'string'),
  ISNONTEXT: test((value) => typeof value !== 'string'),
  ISLOGICAL: test((value) => typeof value === 'boolean'),
  ISERROR: test((value) => value instanceof CellError),
  ISERR: test((value) => value instanceof CellError && value !== NOT_FOUND),
  ISNA: test((value) => value === NOT_FOUND),
  ISREF: ['range', (value: Value) => value instanceof Area || Array.isArray(value)],
  MAP: [
    'scope array array array*',
    (scope: Scope, ...args: Value[]) => {
      const grids = args.slice(0, -1).map((arg) => gridOf(arg, scope));
      return forEach(grids, scope, (values) => called(scope, args.at(-1), ...values));
    },
  ],
  BYROW: byLine(false),
  BYCOL: byLine(true),
  SCAN: [
    'scope any grid array',
    (scope: Scope, sum: Scalar = null, grid: Grid, lambda: Lambda) =>
      Grid.of(grid.height, grid.width, (row, column) => {
        sum = called(scope, lambda, sum, grid.at(row, column));
        return sum;
      }),
  ],
  REDUCE: [
    'array grid array',
    (start: Value = null, { values }: Grid, lambda: Value) =>
      values.reduce((sum: Value, each) => lambdaIn(lambda)(sum, each), start),
  ],
});
