// Servers differ in what they take, and say so only by refusing. Each refusal teaches one quirk.
import type { Failure } from './failures';
import type { ModelRequest, ToolDefinition } from './model';

export interface Quirks {
  asksForReasoning: boolean;
  asksForUsage: boolean;
  asksForCaching: boolean;
  /** Some servers want `reasoning_content` on every reply, be it empty. */
  padsReasoning: boolean;
  /** Set once the server has called the field unknown. */
  withholdsReasoning: boolean;
  /** Mistral wants a reply between tool results and the user's next words. */
  answersResults: boolean;
  /** Replies whose signed reasoning the server no longer takes. */
  staleReplies: ReadonlySet<string>;
  /** Calls whose images were refused. A later image gets its own chance. */
  refusedImages: ReadonlySet<string>;
  /** As JSON, so that a tool whose declaration changes gets a new chance. */
  refusedTools: ReadonlySet<string>;
}

export const FIRST_QUIRKS: Quirks = {
  asksForReasoning: true,
  asksForUsage: true,
  asksForCaching: true,
  padsReasoning: false,
  withholdsReasoning: false,
  answersResults: false,
  staleReplies: new Set(),
  refusedImages: new Set(),
  refusedTools: new Set(),
};

/** Quirks that may get the same messages accepted, or nothing if none is left to try. */
export function adapt(
  quirks: Quirks,
  failure: Failure,
  { messages, tools }: ModelRequest,
): Quirks | undefined {
  const { kind, detail } = failure;
  const images = messages.flatMap((m) => (m.role === 'tool' && m.images?.length ? m.callId : []));
  const replies = messages.flatMap((m) => (m.role === 'assistant' && m.native ? m.native.id : []));
  const refusedImages = grown(quirks.refusedImages, images);
  const staleReplies = grown(quirks.staleReplies, replies);

  const blamed = kind === 'denied' ? [] : blamedTools(detail, toolsTaken(tools, quirks));
  const refusedTools = grown(
    quirks.refusedTools,
    blamed.map((tool) => JSON.stringify(tool)),
  );
  if (refusedTools) return { ...quirks, refusedTools };
  // Local servers answer an image that they cannot take with a 500.
  if (refusedImages && kind !== 'denied' && /image|vision|multimodal/i.test(detail)) {
    return { ...quirks, refusedImages };
  }
  if (refusedImages && failure.status === 413) return { ...quirks, refusedImages };
  if (kind !== 'rejected') return undefined;

  if (/reasoning_content|['"`.]reasoning['"`]/.test(detail)) {
    const isWanted = /passed back|missing|required/i.test(detail);
    if (isWanted && !quirks.padsReasoning) return { ...quirks, padsReasoning: true };
    if (!isWanted && !quirks.withholdsReasoning) return { ...quirks, withholdsReasoning: true };
  }
  if (staleReplies && /signature|encrypted|different conversation/i.test(detail)) {
    return { ...quirks, staleReplies };
  }
  if (quirks.asksForReasoning && /thinking|reasoning[. ]summar/i.test(detail)) {
    return { ...quirks, asksForReasoning: false };
  }
  if (!quirks.answersResults && /after role 'tool'|must alternate/i.test(detail)) {
    return { ...quirks, answersResults: true };
  }
  if (quirks.asksForUsage && /stream_options/.test(detail)) {
    return { ...quirks, asksForUsage: false };
  }
  if (quirks.asksForCaching && /cache_control/.test(detail)) {
    return { ...quirks, asksForCaching: false };
  }
  // A text-only server may complain of no more than the shape of the message.
  return refusedImages && { ...quirks, refusedImages };
}

export function toolsTaken(tools: ToolDefinition[], { refusedTools }: Quirks): ToolDefinition[] {
  return tools.filter((tool) => !refusedTools.has(JSON.stringify(tool)));
}

/** The MCP tool that a refusal points to, by name or by place. If it points to none, all of them. */
function blamedTools(detail: string, sent: ToolDefinition[]): ToolDefinition[] {
  if (!/schema|grammar|function_declarations|\btools[.[]\S/i.test(detail)) return [];
  const place = /function_declarations\[(\d+)/.exec(detail) ?? /\btools[.[](\d+)/.exec(detail);
  const words = detail.split(/[^\w-]+/);
  const named = sent.find(({ name }) => words.includes(name)) ?? sent[Number(place?.[1])];
  return (named ? [named] : sent).filter(({ name }) => name.includes('__'));
}

function grown(known: ReadonlySet<string>, ids: string[]): Set<string> | undefined {
  return ids.every((id) => known.has(id)) ? undefined : new Set([...known, ...ids]);
}
