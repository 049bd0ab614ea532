// Works out one formula. Ranges, arrays, names and variables are dealt with here, for every function.
import type { Area } from './cells';
import type { Node } from './formula';
import { AGGREGATES } from './functions/aggregates';
import { borrowed } from './functions/iron-calc';
import { LOGIC } from './functions/logic';
import { LOOKUPS } from './functions/lookups';
import { SCALARS } from './functions/scalars';
import { A1, areasOf, meaningOf, tableAreaOf } from './references';
import { forEach, gridOf, inLineWith, operandOf, Ranges } from './scope';
import type { Definition, Scope, Value } from './scope';
import { BAD_NUMBER, BAD_VALUE, caught, CellError, errorOf, fail, Grid, Unknown } from './values';
import { toBoolean, toNumber, toText, type Scalar } from './values';

type Call = Extract<Node, { kind: 'call' }>;

const FUNCTIONS: Record<string, Definition> = { ...SCALARS, ...LOGIC, ...LOOKUPS, ...AGGREGATES };
const ONE_VALUE = new Set(['number', 'text', 'boolean', 'value', 'any']);
const TAKES_EACH_RANGE = /^(SUBTOTAL|COUNTBLANK|\w+IFS?)$/;

/** An error value is returned, never thrown. */
export function evaluate(node: Node, scope: Scope): Value {
  return caught(() => valueOf(node, scope));
}

function valueOf(node: Node, scope: Scope): Value {
  switch (node.kind) {
    case 'value':
      return node.value;
    case 'omitted':
      return null;
    case 'unknown':
      throw new Unknown(node.why);
    case 'range': {
      const areas = areasOf(node, scope);
      return areas.length > 1 ? areas : areas[0]!;
    }
    case 'table':
      return tableAreaOf(node, scope);
    case 'name':
      return (
        named(node.name, node.sheet, scope) ??
        (scope.variables?.has(node.name) ? null : errorOf('#NAME?'))
      );
    case 'call':
      return call(node, scope);
  }
}

function named(name: string, sheet: string | undefined, scope: Scope): Value | undefined {
  if (scope.variables?.has(name)) return scope.variables.get(name);
  const meaning = meaningOf(name, sheet, scope);
  // A name's own formula is always an array formula.
  return (
    meaning && evaluate(meaning, { ...scope, origin: A1, isArray: true, variables: undefined })
  );
}

function bound(scope: Scope, variable: Node, value: Value): Scope {
  const name = variable.kind === 'name' ? variable.name : fail(BAD_VALUE);
  return { ...scope, variables: new Map(scope.variables).set(name, value) };
}

function call(node: Call, scope: Scope): Value {
  const { name, args } = node;
  if (name === 'LET') {
    for (let at = 0; at < args.length - 1; at += 2) {
      scope = bound(scope, args[at]!, evaluate(args[at + 1]!, scope));
    }
    return evaluate(args.at(-1)!, scope);
  }
  if (name === 'LAMBDA') {
    return (...values) => {
      if (values.length !== args.length - 1) throw new Unknown('a LAMBDA lacks an argument');
      let inner = { ...scope, isArray: true };
      for (const [at, value] of values.entries()) inner = bound(inner, args[at]!, value);
      return evaluate(args.at(-1)!, inner);
    };
  }
  if (FUNCTIONS[name]) return apply(FUNCTIONS[name], node, scope);
  const own = name === '()' ? evaluate(args[0]!, scope) : named(name, undefined, scope);
  if (typeof own !== 'function') return apply(borrowed(name), node, scope);
  return own(...args.slice(name === '()' ? 1 : 0).map((arg) => evaluate(arg, scope)));
}

const kindsByCall = new Map<string, string[]>();

/** The kind of each of `count` arguments. More or fewer, if the function cannot take so many. */
function kindsOf(takes: string, count: number): string[] {
  const key = takes + count;
  if (!kindsByCall.has(key)) {
    const words = takes.split(' ').filter((word) => word !== 'scope');
    const repeated = words.filter((word) => word.endsWith('*'));
    while (repeated.length > 0 && words.length < count) words.push(...repeated);
    const used = words.filter((word, at) => at < count || !/[?*]/.test(word));
    kindsByCall.set(
      key,
      used.map((word) => word.replace(/[?*]/, '')),
    );
  }
  return kindsByCall.get(key)!;
}

function apply([takes, run]: Definition, { name, args }: Call, scope: Scope): Value {
  const kinds = kindsOf(takes, args.length);
  if (kinds.length !== args.length) throw new Unknown(`${name} has too few or too many arguments`);
  // An argument that is taken whole has its index here as its operand.
  const wholes: unknown[][] = [];
  const operands = args.map((arg, at) => {
    if (ONE_VALUE.has(kinds[at]!)) return operandFor(arg, scope);
    const isOmitted = arg.kind === 'omitted' && kinds[at] !== 'lazy';
    const whole = isOmitted ? undefined : wholeOf(arg, kinds[at]!, scope);
    const isForEach = whole instanceof Ranges && TAKES_EACH_RANGE.test(name);
    wholes[at] = isForEach ? whole.areas : [whole];
    return isForEach ? new Grid(whole.height, whole.width, [...whole.areas.keys()]) : 0;
  });
  return forEach(operands, scope, (values) => {
    const given = values.map((value, at) => {
      const kind = kinds[at]!;
      if (!ONE_VALUE.has(kind)) return wholes[at]![toNumber(value)];
      return converted(value, kind, args[at]!.kind === 'omitted', scope);
    });
    if (takes.startsWith('scope')) given.unshift(scope);
    const result = run(...(given as never[]));
    return typeof result === 'number' && !Number.isFinite(result) ? BAD_NUMBER : result;
  });
}

function operandFor(arg: Node, scope: Scope): Scalar | Grid {
  const value = evaluate(arg, scope);
  // `=Price*Units` is the old way to mean this row's, and is not a wish for an array.
  if (arg.kind === 'name' && !scope.isArray && !scope.variables && isBeside(value, scope)) {
    return operandOf(inLineWith(value, scope), scope);
  }
  return operandOf(value, scope);
}

function isBeside(value: Value, { cell }: Scope): value is Area {
  const { sheet, column, width } = (value ?? {}) as Area;
  return sheet === cell.sheet && width === 1 && (value as Area).holds({ ...cell, column });
}

function wholeOf(arg: Node, kind: string, scope: Scope): unknown {
  if (kind === 'lazy') return (inner = scope) => evaluate(arg, inner);
  if (kind === 'range') return evaluate(arg, scope);
  const value = evaluate(arg, { ...scope, isArray: true });
  return kind === 'grid' ? gridOf(value, scope) : value;
}

function converted(value: Scalar, kind: string, isOmitted: boolean, { book }: Scope): unknown {
  if (kind === 'number') return toNumber(value, book.is1904);
  if (kind === 'text') return toText(value);
  if (kind === 'boolean') return toBoolean(value);
  if (isOmitted) return undefined;
  return kind === 'value' && value instanceof CellError ? fail(value) : value;
}
