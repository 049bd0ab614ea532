/** A spot in a file. Numbers start at 1. A view uses the fields that it understands. */
export interface Place {
  /** Of a text file, or of the Markdown that a document is read as. */
  line?: number;
  /** Of a PDF or another document with pages, or a slide's number. */
  page?: number;
  sheet?: string;
}
