/** A spot in a file. Numbers start at 1. A view uses the fields that it understands. */
export interface Place {
  /** Of a text file, or of the Markdown that a document is read as. */
  line?: number;
  /** Of a PDF or another document with pages, or a slide's number. */
  page?: number;
  sheet?: string;
  /** Of the sheet, as it counts them. */
  row?: number;
  /** Its letters. */
  column?: string;
  /** A heading of a Markdown file. */
  anchor?: string;
}

/** Reads what follows the "#" of a link: `page=3`, `sheet=Costs&row=7`, `L12` or a heading's name. */
export function placeIn(fragment: string): Place {
  const fields = new URLSearchParams(fragment);
  const page = Number(fields.get('page') ?? fields.get('slide'));
  const line = Number(fields.get('line') ?? /^L(\d+)(-L?\d+)?$/.exec(fragment)?.[1]);
  const sheet = fields.get('sheet');
  if (Number.isInteger(page) && page > 0) return { page };
  if (Number.isInteger(line) && line > 0) return { line };
  return sheet
    ? { sheet, row: Number(fields.get('row')) || undefined }
    : { anchor: [...fields.keys()][0] };
}
