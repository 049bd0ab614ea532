// An edit or a retry starts a branch beside the earlier one, which stays whole (C7).
import type { StoredMessage } from './message-table';
import type { RunTable } from './run-table';

/** The run that an answer to this message follows, or null at the start of the conversation. */
export function placeOf(message: StoredMessage, runs: RunTable): string | null {
  const { id, conversationId, replaces, afterRun } = message;
  const [rival] = [...runs.ofMessage(id), ...(replaces ? runs.ofMessage(replaces) : [])];
  if (rival) return rival.follows;
  if (afterRun && runs.find(afterRun)?.conversationId === conversationId) {
    return endOfBranch(conversationId, afterRun, runs);
  }
  return runs.latest(conversationId)?.id ?? null;
}

/** The newest run that this one leads to: its sender may not have seen the last turns. */
export function endOfBranch(conversationId: string, runId: string, runs: RunTable): string {
  const reached = new Set<string | null>([runId]);
  let last = runId;
  for (const { id, follows } of runs.since(conversationId, runId)) {
    if (reached.has(follows)) reached.add((last = id));
  }
  return last;
}
