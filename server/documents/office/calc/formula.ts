// A formula's text: parsed, moved to another cell, and spelled as the file format wants it.
import {
  parse,
  parseA1Ref,
  parseStructRef,
  stringifyStructRef,
  tokenize,
  type AstExpression,
  type RangeA1,
} from '@borgar/fx/xlsx';
import type { Position } from '../sheets/sheet';
import { errorOf, Grid, type Scalar } from './values';

/** Shared by the cells that it was filled into. `text` is as it reads at `row` and `column`. */
export interface Formula extends Position {
  text: string;
  /** The same wherever the formula is filled to. */
  key: string;
  tree?: Node;
}

/** Names are in capitals, and an operator is a call. */
export type Node =
  | { kind: 'value'; value: Scalar | Grid }
  | { kind: 'omitted' }
  | { kind: 'range'; sheet?: string; range: RangeA1 }
  | { kind: 'name'; sheet?: string; name: string }
  | { kind: 'table'; name: string; columns: string[]; sections: string[] }
  | { kind: 'call'; name: string; args: Node[] }
  | { kind: 'unknown'; why: string; isExternal?: true };

const QUOTED = String.raw`"[^"]*"|'[^']*'`;
const PREFIXES = new RegExp(String.raw`(${QUOTED})|_xl(?:fn|ws|pm)\.`, 'gi');
/** Excel leaves the sheet's name before a deleted cell's `#REF!`. */
const DELETED_CELL = /("[^"]*")|(?:(?:'[^']*')+|[\p{L}\d_.]+)!(?=#REF!)|(?<=#REF!)[$\w:]+/gu;
const UNARY: Record<string, string> = { '-': 'u-', '+': 'u+', '@': 'SINGLE', '#': 'ANCHORARRAY' };

/** Functions from Excel 2010 on. Without `_xlfn.` before them, Excel shows #NAME?. */
const NEWER = new RegExp(
  `^(${`(?!ISO\\.|ECMA\\.|ERROR\\.|.*\\.INTL$)[A-Z]+\\.[A-Z\\d.]+ ACOTH? ARABIC ARRAYTOTEXT BASE
  BIT(AND|OR|XOR|[LR]SHIFT) BY(COL|ROW) CHOOSE(COLS|ROWS) COMBINA CONCAT COTH? CSCH? DAYS DECIMAL
  DROP EXPAND FILTER FORMULATEXT GAMMA GAUSS (GROUP|PIVOT)BY [HV]STACK IFNA IFS IMAGE
  IM(COSH|COT|CSCH?|SECH?|SINH|TAN) ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET MAKEARRAY MAP
  M(AX|IN)IFS MUNIT NUMBERVALUE PDURATION PERCENTOF PERMUTATIONA PHI RANDARRAY REDUCE REGEX[A-Z]+
  RRI SCAN SECH? SEQUENCE SHEETS? SORT SORTBY SWITCH TAKE TEXT(AFTER|BEFORE|JOIN|SPLIT) TO(COL|ROW)
  TRIMRANGE UNI(CHAR|CODE|QUE) VALUETOTEXT WRAP(COLS|ROWS) XLOOKUP XMATCH XOR`.replace(
    /\s+/g,
    '|',
  )})$`,
);

export function treeOf(formula: Pick<Formula, 'text' | 'tree'>): Node {
  if (formula.tree) return formula.tree;
  try {
    const text = asTyped(formula.text).replace(DELETED_CELL, '$1');
    formula.tree = nodeOf(parse(tokenize(text), { looseRefCalls: true }));
  } catch {
    formula.tree = { kind: 'unknown', why: 'it is not a well-formed formula' };
  }
  return formula.tree;
}

function nodeOf(node: AstExpression | null): Node {
  const call = (name: string, args: (AstExpression | null)[], first: Node[] = []): Node => {
    return { kind: 'call', name: name.toUpperCase(), args: [...first, ...args.map(nodeOf)] };
  };
  const variable = ({ name }: { name: string }): Node => referenceOf(name);
  switch (node?.type) {
    case undefined:
      return { kind: 'omitted' };
    case 'Literal':
      return { kind: 'value', value: node.value };
    case 'ErrorLiteral':
      return { kind: 'value', value: errorOf(node.value.toUpperCase()) };
    case 'ArrayExpression': {
      const values = node.elements.flat().map((item) => (nodeOf(item) as { value: Scalar }).value);
      const { length } = node.elements;
      return { kind: 'value', value: new Grid(length, values.length / length, values) };
    }
    case 'ReferenceIdentifier':
      return referenceOf(node.value);
    case 'UnaryExpression':
      return call(UNARY[node.operator] ?? node.operator, node.arguments);
    case 'BinaryExpression':
      return call(node.operator.trim() || ' ', node.arguments);
    case 'LambdaExpression':
      return call('LAMBDA', [node.body], node.params.map(variable));
    case 'LetExpression': {
      const pairs = node.declarations.flatMap(({ id, init }) => [variable(id), nodeOf(init)]);
      return call('LET', [node.body], pairs);
    }
    case 'CallExpression':
      if (node.callee.type === 'Identifier') return call(node.callee.name, node.arguments);
      return call('()', [node.callee as unknown as AstExpression, ...node.arguments]);
  }
}

export function referenceOf(text: string): Node {
  const reference = text.endsWith(']') ? parseStructRef(text) : parseA1Ref(text);
  if (!reference) return { kind: 'value', value: errorOf('#REF!') };
  // Workbook 0 is this one.
  if (Number(reference.workbookName) !== 0) {
    return { kind: 'unknown', why: 'it reads another workbook', isExternal: true };
  }
  const sheet = reference.sheetName?.toUpperCase() || undefined;
  if ('range' in reference) return { kind: 'range', sheet, range: reference.range };
  if ('name' in reference) return { kind: 'name', sheet, name: reference.name.toUpperCase() };
  const { table = '', columns = [], sections = [] } = reference;
  return { kind: 'table', name: table.toUpperCase(), columns, sections };
}

export function asTyped(text: string): string {
  return text.includes('_') ? text.replace(PREFIXES, '$1') : text;
}

/** Scripts and people write a formula as Excel shows it, which is not how it must be stored. */
export function asStored(formula: Formula): string {
  const variables = new Set<string>();
  for (const node of nodesIn(treeOf(formula))) {
    if (node.kind !== 'call' || !/^(LET|LAMBDA)$/.test(node.name)) continue;
    for (const [at, arg] of node.args.slice(0, -1).entries()) {
      if (arg.kind === 'name' && (node.name === 'LAMBDA' || at % 2 === 0)) variables.add(arg.name);
    }
  }
  const parts: string[] = [];
  for (const { type, value } of tokenize(formula.text)) {
    const name = value.toUpperCase();
    let part = value;
    if (/^(func|range_named)$/.test(type) && variables.has(name)) part = `_xlpm.${value}`;
    else if (type === 'func' && NEWER.test(name)) {
      part = `_xlfn.${/^(FILTER|SORT)$/.test(name) ? '_xlws.' : ''}${name}`;
    } else if (type === 'structured' && value.includes('[@')) {
      part = stringifyStructRef(parseStructRef(value)!, { thisRow: true });
    } else if (type === 'operator' && value === '#') part = `_xlfn.ANCHORARRAY(${parts.pop()})`;
    if (parts.at(-1) === '@' && type.startsWith('range')) {
      parts.pop();
      part = `_xlfn.SINGLE(${part})`;
    }
    parts.push(part);
  }
  return parts.join('');
}

export function nodesIn(node: Node): Node[] {
  return node.kind === 'call' ? [node, ...node.args.flatMap(nodesIn)] : [node];
}
