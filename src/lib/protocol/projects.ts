import * as z from 'zod/mini';
import { PathText } from './schema';

export const ProjectInput = z.object({
  name: z.string().check(z.trim(), z.minLength(1), z.maxLength(100)),
  folder: PathText,
});
export type ProjectInput = z.infer<typeof ProjectInput>;

/** A folder whose chats reach nothing else (S5). */
export interface Project extends ProjectInput {
  id: string;
  /** Why its chats cannot run now. */
  problem?: string;
}
