/** A spot in a file. Numbers start at 1. A view uses the fields that it understands. */
export interface Place {
  /** Of a text file, or of the Markdown that a document is read as. */
  line?: number;
  /** Of a PDF or another document with pages, or a slide's number. */
  page?: number;
  sheet?: string;
  /** Of the sheet, as it counts them. A CSV file's row has the number of its line. */
  row?: number;
  /** Its letters. */
  column?: string;
  /** The far corner of a range of cells. */
  lastRow?: number;
  lastColumn?: string;
  area?: Area;
  /** A heading of a Markdown file. */
  anchor?: string;
  /** A passage to highlight. The other fields then say where to look first. */
  text?: string;
  /** A search, all of whose matches are highlighted. */
  query?: string;
}

/** Part of a picture or a page, in percent of it. */
export type Area = [left: number, top: number, width: number, height: number];

/** Models leave an "&" in a name or a passage as it is, so only a known key ends a value. */
const KEY = /(?:^|&|:~:)(page|slide|line|sheet|row|cells?|range|xywh|text|zoom)=/;
const CELLS = /^(?:'?(.+?)'?!)?\$?([a-z]{1,3})\$?(\d+)(?:[:-]\$?([a-z]{1,3})\$?(\d+))?$/i;

/** Reads what follows the "#" of a link: `page=3&text=…`, `Costs!B7`, `L12` or a heading's name. */
export function placeIn(fragment: string): Place {
  const [bare = '', ...pairs] = fragment.split(KEY).map(decoded);
  const field = (...keys: string[]): string | undefined =>
    pairs.find((_, at) => at % 2 === 1 && keys.includes(pairs[at - 1]!));
  const number = (text = ''): number | undefined => Math.max(parseInt(text), 0) || undefined;
  const cells = field('cell', 'cells', 'range') ?? (bare.includes('!') ? bare : '');
  const [, sheet, column, row, lastColumn, lastRow] = CELLS.exec(cells) ?? [];
  const area = /^percent:(.*)/
    .exec(field('xywh') ?? '')?.[1]
    ?.split(',')
    .map(Number);
  const place: Place = {
    page: number(field('page', 'slide')),
    line: number(field('line') ?? /^L(\d+)(-L?\d+)?$/.exec(bare)?.[1]),
    sheet: field('sheet') ?? sheet?.replaceAll("''", "'"),
    row: number(row ?? field('row')),
    column: column?.toUpperCase(),
    lastRow: number(lastRow),
    lastColumn: lastColumn?.toUpperCase(),
    area: area?.length === 4 && area.every(Number.isFinite) ? (area as Area) : undefined,
    text: field('text'),
  };
  return Object.values(place).some(Boolean) ? place : { anchor: bare };
}

/** What `placeIn` reads, without the passage. */
export function fragmentOf(place: Place): string {
  const { page, line, sheet, area } = place;
  const fields = { page, line, sheet: sheet && encoded(sheet), cell: cellsOf(place) };
  return Object.entries({ ...fields, xywh: area && `percent:${area.join()}` })
    .flatMap(([key, value]) => (value ? `${key}=${value}` : []))
    .join('&');
}

/** "B3" or "B3:D7". */
export function cellsOf({ column, row, lastColumn = column, lastRow = row }: Place): string {
  const [first, last] = [`${column}${row}`, `${lastColumn}${lastRow}`];
  return !column || !row ? '' : first === last ? first : `${first}:${last}`;
}

/** For people: "page 3", "slide 2", "Costs, B3:D7" or "line 12". */
export function describePlace(path: string, place: Place): string {
  const { page, sheet, line, area } = place;
  const noun = /\.(p(pt|ps|ot)[xm]?|f?odp)$/i.test(path) ? 'slide' : 'page';
  const parts = [page && `${noun} ${page}`, sheet && `sheet ${sheet}`, cellsOf(place)];
  return (
    [...parts, area && 'marked area'].filter(Boolean).join(', ') || (line ? `line ${line}` : '')
  );
}

/** Brackets too, which would end a Markdown link. */
export function encoded(text: string): string {
  return encodeURIComponent(text.replace(/\p{Cs}/gu, ''))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
}

/** A bare "%" stands for itself, as in "100%.txt". */
export function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}
