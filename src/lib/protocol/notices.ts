import * as z from 'zod/mini';

/** Tells every open app that something it may be showing is out of date. */
export const Notice = z.discriminatedUnion('topic', [
  z.object({
    topic: z.literal('files'),
    /** Folders whose listing changed. Absent when too many did to list. */
    folders: z.optional(z.array(z.string())),
    moves: z.array(z.object({ from: z.string(), to: z.string() })),
  }),
  z.object({
    topic: z.enum([
      'settings',
      'cost',
      'devices',
      'trash',
      'history',
      'inbox',
      'approvals',
      'routines',
      'projects',
    ]),
  }),
]);
export type Notice = z.infer<typeof Notice>;
