import { messageOf } from '#protocol/errors';
import type { ConnectionTest, ModelUpdate } from '#protocol/model';
import { api } from '$lib/session/api';

export interface Verdict {
  tone: 'accent' | 'warning' | 'danger';
  text: string;
}

export function verdictOfError(error: unknown): Verdict {
  return { tone: 'danger', text: messageOf(error) };
}

/** Rejects unless the model answers. Without a key, it uses the one stored with `connectionId`. */
export async function testModel(
  update: ModelUpdate,
  connectionId: string,
  signal?: AbortSignal,
): Promise<Verdict> {
  const { milliseconds, callsTools, contextTokens, advice } = await api<ConnectionTest>(
    `/api/model/test?connection=${connectionId}`,
    { body: update, signal },
  );
  const tools = callsTools ? 'and can use tools' : 'but called no tool, so it cannot work on files';
  const answered = `${update.model} answered in ${(milliseconds / 1000).toFixed(1)} s ${tools}.`;
  const size = contextTokens && `Its context is ${contextTokens.toLocaleString('en')} tokens.`;
  return {
    tone: callsTools && !advice ? 'accent' : 'warning',
    text: [answered, advice ?? size].filter(Boolean).join(' '),
  };
}
