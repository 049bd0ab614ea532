import * as z from 'zod/mini';

const Key = z.string().check(z.maxLength(200));

/** `POST /api/push/subscriptions`: a browser's `PushSubscription`, and this device's choice. */
export const PushRegistration = z.object({
  endpoint: z.string().check(z.maxLength(4096)),
  keys: z.object({ p256dh: Key, auth: Key }),
  /** Leaves the chat's title and text out, for a lock screen. */
  hideText: z.optional(z.boolean()),
});
export type PushRegistration = z.infer<typeof PushRegistration>;

/** What a push holds. The service worker that gets it may be older than the server. */
export interface PushNotice {
  /** `answered` takes a question's notification away. */
  kind: 'done' | 'failed' | 'question' | 'answered';
  /** The conversation's id, or that of a question from outside any chat. */
  tag: string;
  title: string;
  body: string;
  /** What a tap opens. */
  url: string;
  /** How many conversations have an unread answer. */
  unread: number;
}
