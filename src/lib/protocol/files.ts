// What the server says about the workspace. Changes travel as a FileOperation through the outbox.
//
//   GET    /api/files/PATH[?download]         the bytes, with ranges; the ETag is the version
//   PUT    /api/files/PATH                    → Entry; what it replaces goes to the trash
//   DELETE /api/files/PATH                    → Outcome
//   GET    /api/workspace                     → WorkspaceStatus
//   GET    /api/workspace/list?path=          → Listing
//   GET    /api/workspace/entry?path=         → Found
//   GET    /api/workspace/text?path=&encoding= → TextContent; `unreadable` if it is not text
//   GET    /api/workspace/search?q=[&limit=]  → SearchResult
//   GET    /api/workspace/zip?path=           a folder as a zip
//   GET    /api/workspace/temp                → TempUsage
//   POST   /api/workspace/temp/clear          → Cleared
//   GET    /api/trash[?q=]                    → TrashListing (notice `history`)
//   POST   /api/trash/:id/restore             → Entry, under a numbered name if its own is taken
//   DELETE /api/trash/:id, /api/trash         removes one item, or all, for good

export interface Entry {
  name: string;
  path: string;
  /** `other` cannot be opened: a pipe, a device, or a link that is broken or leads outside. */
  kind: 'file' | 'folder' | 'other';
  /** 0 for all but files. */
  size: number;
  modifiedAt: number;
  /** Survives a rename. A file's changes with any edit, a folder's only when it is replaced. */
  version: string;
  /** A symbolic link. The other fields describe its target, if that is in the workspace. */
  isLink?: boolean;
}

export interface Listing {
  path: string;
  /** In no particular order. */
  entries: Entry[];
}

export interface Found {
  entry: Entry;
  /** Set where the entry is not at the path that was asked for. */
  via?: 'redirect' | 'look-alike';
}

export interface TextContent {
  /** Without a byte order mark, with the file's own line ends. */
  text: string;
  encoding: string;
  version: string;
  size: number;
  /** Only the first `LIMITS.textBytes` are here, so the text cannot be edited. */
  truncated: boolean;
}

export interface SearchResult {
  /** Best match first. */
  entries: Entry[];
  /** More names match than are listed. */
  truncated: boolean;
}

/** Of a folder that `--workspace` names. It has no files until all of them have been counted. */
export interface FirstIndexing extends Usage {
  /** How many of the files search has read. */
  read: number;
  /** What the history's copies of them may take. */
  budgetBytes: number;
}

export interface WorkspaceStatus {
  /** Why the workspace's folder cannot be opened. */
  missing?: string;
  firstIndexing?: FirstIndexing;
  /** Why outside changes may show late, and how to fix that. */
  watchWarning?: string;
  /** Which last copies are to go for room, or what a damaged history index has cost. */
  historyWarning?: string;
}

export interface Usage {
  files: number;
  bytes: number;
}

export interface TempUsage extends Usage {
  /** The part that no conversation uses. */
  unused: Usage;
}

export interface Cleared extends Usage {
  trashIds: string[];
}
