// A formula as it reads in the other cells that it is filled into.
import { lettersOf } from '#protocol/sheet-rows';
import { columnOf, type Position } from './sheet';

/** Text, quoted names and table columns, which are skipped. Then `B2`, `B:C` or `2:3`. */
const REFERENCE =
  /"[^"]*"|'[^']*'|\[(?:'.|[^[\]'])*\]|(?<![\w.$\x80-\uffff])(\$?[A-Z]{1,3}(?:\$?\d+|:\$?[A-Z]{1,3})|\$?\d+:\$?\d+)(?![\w.(![\x80-\uffff])/gi;
const WITH_SHEET = new RegExp(
  String.raw`(?:'((?:[^']|'')+)'!|([\w.\x80-\uffff]+)!)?(?:${REFERENCE.source})(:\$?[A-Z]{1,3}\$?\d+)?`,
  'gi',
);
const COORDINATE = /\$?(?:[A-Z]+|\d+)/gi;

type Writer = (index: number) => string;

/** Rewrites each row and column that no `$` holds in place. */
function withCoordinates(text: string, row: Writer, column: Writer): string {
  return text.replace(REFERENCE, (found, reference?: string) =>
    reference
      ? reference.replace(COORDINATE, (part) =>
          part[0] === '$' ? part : part < 'A' ? row(Number(part) - 1) : column(columnOf(part)),
        )
      : found,
  );
}

/** Equal for two cells if filling one's formula into the other would change nothing. */
export function fillKeyOf(text: string, at: Position): string {
  return withCoordinates(
    text,
    (row) => `{${row - at.row}r}`,
    (column) => `{${column - at.column}c}`,
  );
}

export function filled(text: string, from: Position, to: Position): string {
  return withCoordinates(
    text,
    (row) => String(row + to.row - from.row + 1),
    (column) => lettersOf(column + to.column - from.column),
  );
}

/** `rewrite` gets each reference with the name of its sheet, if it has one, and gives both back. */
export function withReferences(
  text: string,
  rewrite: (reference: string, sheet?: string) => [string, string?],
): string {
  return text.replace(
    WITH_SHEET,
    (found, ...[quoted, bare, start, end = '']: (string | undefined)[]) => {
      if (!start) return found;
      const reference = start + end;
      const old = quoted?.replaceAll("''", "'") ?? bare;
      const [moved, sheet] = rewrite(reference, old);
      const prefix = sheet === old ? found.slice(0, -reference.length) : `'${sheet}'!`;
      return prefix + moved;
    },
  );
}
