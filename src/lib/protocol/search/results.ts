import type { Place } from '../place';

/** Of each kind, files and conversations. */
export const MOST_HITS = 20;
export const LONGEST_QUERY = 200;

export interface Snippet {
  /** The text around the match, on one line. Empty where only the name matches. */
  snippet: string;
  /** The parts of `snippet` that match. */
  marks: [start: number, end: number][];
}

export interface FileHit extends Snippet, Place {
  path: string;
}

export interface ConversationHit extends Snippet {
  id: string;
  title: string;
  updatedAt: number;
  /** The user's message that holds the match, or whose answer does. */
  messageId?: string;
  /** For a match in an answer: the run that gave it. */
  runId?: string;
}

/** Best first. */
export interface SearchResults {
  files: FileHit[];
  conversations: ConversationHit[];
  /** How many files and conversations are yet to be read, so that hits may be missing. */
  pending: number;
  /** The files whose text is missing, or partly so: how many, and the newest with the cause. */
  unread?: { count: number; files: { path: string; problem: string }[] };
}
