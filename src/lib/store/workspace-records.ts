/** A file or folder as a listing gave it. */
export interface CachedEntry {
  name: string;
  kind: 'file' | 'folder' | 'other';
  size: number;
  version: string;
}

export interface CachedFolder {
  entries: CachedEntry[];
}

/** One version of a file. Text is stored as the server decoded it, and may be only the start. */
export interface CachedFile {
  version: string;
  size: number;
  /** `guessedEncoding` is set for a file that is not Unicode, `chosenEncoding` by the user. */
  text?: { content: string; truncated: boolean; guessedEncoding?: string; chosenEncoding?: string };
  // Not a Blob: Safari has returned those empty.
  bytes?: ArrayBuffer;
  preview?: Preview;
}

/** What the server made of a file: a document's Markdown, all of a long text, or a first page. */
export type Preview = TextPreview | { kind: 'picture'; bytes: ArrayBuffer; pages: number };

export interface TextPreview {
  kind: 'markdown' | 'text';
  content: string;
  truncated: boolean;
  /** Of an Office file, to draw it from. A workbook's have the results that the file lacks. */
  bytes?: ArrayBuffer;
}

/** What is known about a `CachedFile` without reading it. */
export interface CopyRecord {
  version: string;
  storedBytes: number;
  usedAt: number;
  /** Marked "keep offline": it is never dropped to make room. */
  kept: boolean;
}

/** By workspace path. */
export type CopyIndex = Map<string, CopyRecord>;
