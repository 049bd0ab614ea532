import type { Conversation } from '#protocol/conversations';

export interface RunNews {
  conversation: Conversation;
  text: string;
}

/** The runs that ended, or began to wait for an approval, between two lists of conversations. */
export function runNews(before: Conversation[], after: Conversation[]): RunNews[] {
  const earlier = new Map(before.map(({ id, activity }) => [id, activity]));
  return after.flatMap((conversation) => {
    const { id, activity } = conversation;
    if (activity === 'running' || activity === (earlier.get(id) ?? 'idle')) return [];
    const text = activity === 'asking' ? 'The agent needs your approval' : 'The run has ended';
    return [{ conversation, text }];
  });
}
