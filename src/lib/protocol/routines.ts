import * as z from 'zod/mini';
import type { RunEnding } from './chat-events';
import type { Conversation } from './conversations';
import { Dollars, type Cost } from './cost';
import { Id, PathText } from './schema';

const text = (most: number): z.ZodMiniString<string> =>
  z.string().check(z.trim(), z.minLength(1), z.maxLength(most));

export type Times = { cron: string; timeZone: string };
export type FolderRule = { folder: string; glob?: string };

/** `PUT /api/routines/:id`. The server checks that `when` is `Times` or a `FolderRule`. */
export const RoutineInput = z.object({
  name: text(100),
  prompt: text(20_000),
  projectId: z.nullish(Id),
  paused: z.optional(z.boolean()),
  when: z.partial(
    z.object({ cron: text(200), timeZone: text(100), folder: PathText, glob: text(200) }),
  ),
  monthlyLimit: z.optional(Dollars),
  /** Also takes the files that were in the folder before the rule. Not stored. */
  includeExisting: z.optional(z.boolean()),
});
export type RoutineInput = z.infer<typeof RoutineInput>;

export interface RoutineFields extends Pick<RoutineInput, 'name' | 'prompt' | 'monthlyLimit'> {
  id: string;
  projectId?: string;
  paused: boolean;
  when: Times | FolderRule;
}

export interface RoutineRun {
  conversationId: string;
  runId?: string;
  /** Null until it has ended. */
  outcome: RunEnding['outcome'] | null;
  at: number;
  /** The time that it stands for, if the clock started it. */
  dueAt?: number;
  late: boolean;
  /** The paths of the files that it was given. */
  files: string[];
  problem?: string;
}

/** `GET /api/routines` answers with a list of these, each with its latest run alone. */
export interface Routine extends RoutineFields {
  /** `when` in plain words. */
  summary: string;
  /** Its next three times. */
  next: number[];
  /** Why it was paused for the owner, or cannot run. */
  problem?: string;
  waitingFiles: number;
  /** This month. */
  cost: Cost;
  /** Newest first. `chat` is absent once that is deleted. */
  runs: (RoutineRun & { chat?: Pick<Conversation, 'activity' | 'quiet'> })[];
}
