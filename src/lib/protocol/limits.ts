export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

/** The unit of hashing, of deduplication and of the browser's saved copy. */
export const BLOCK_BYTES = 4 * MiB;

export const LIMITS = {
  /** File bytes in one binary frame, both as sent and once inflated. */
  frameBytes: BLOCK_BYTES,
  /** One JSON message on the socket, or one JSON request body. */
  messageBytes: 4 * MiB,
  messageChars: 500_000,
  /** Text that the viewer shows and edits. */
  textBytes: 512 * KiB,
  /** Text that is compared, also that of a document. */
  comparedBytes: 64e6,
  /** A document, a picture or a recording that is read. */
  documentBytes: 200e6,
  nameBytes: 255,
  pathChars: 4096,
  pathDepth: 64,
  filesInDrop: 100_000,
  /** Files that one message lists; a folder counts as one. */
  attachments: 10_000,
  /** Unfinished uploads on one socket. */
  openUploads: 1024,
  /** Conversations followed on one socket. */
  follows: 64,
} as const;
