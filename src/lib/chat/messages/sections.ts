// Arranges an answer for reading: its text, and between the texts the work that led to them.
import type { Call, Part, Run } from '../run';
import { isInCode, joinCutText } from './cut-text';

export type Work = { kind: 'call'; call: Call } | Reasoning;
type Reasoning = { kind: 'reasoning'; text: string; isLive: boolean };
type Text = { kind: 'text'; text: string; isBroken?: boolean; endedAt?: number; folder?: string };

export type Section =
  | Text
  | Reasoning
  /** Calls with no text between them. The reasoning that led to each is among them. */
  | { kind: 'work'; items: Work[] }
  | Exclude<Part, { kind: 'step' }>
  | { kind: 'changes'; run: Run };

export function sectionsOf(runs: Run[]): Section[] {
  const sections: Section[] = [];
  /** The text that the run before was cut off in, until something else comes. */
  let cut: Text | undefined;

  for (const run of runs) {
    let last: Text | undefined;
    for (const part of run.streamed ? [...run.parts, run.streamed] : run.parts) {
      if (part.kind !== 'step') {
        sections.push(part);
        continue;
      }
      const { reasoning, text, isBroken } = part;
      const calls = part.calls.filter(isWork);
      const isLive = part === run.streamed && !text;
      const thoughts: Reasoning[] = reasoning.trim()
        ? [{ kind: 'reasoning', text: reasoning, isLive }]
        : [];
      if (text.trim()) {
        sections.push(...thoughts.splice(0));
        if (cut && !isBroken) {
          cut.text = joinCutText(cut.text, text);
          cut.endedAt = run.ending?.at;
          // It moves past whatever came between its halves, such as an attempt that broke off.
          sections.splice(sections.indexOf(cut), 1);
          sections.push((last = cut));
        } else
          sections.push(
            (last = { kind: 'text', text, isBroken, endedAt: run.ending?.at, folder: run.folder }),
          );
      }
      if (calls.length > 0) {
        addWork(sections, [...thoughts, ...calls.map((call) => ({ kind: 'call', call }) as const)]);
        last = undefined;
      } else sections.push(...thoughts);
      if (calls.length > 0 || (text.trim() && !isBroken)) cut = undefined;
    }
    if (last && !last.isBroken) {
      cut = run.ending?.outcome === 'step-limit' || isInCode(last.text) ? last : undefined;
    }
    if (run.changes) sections.push({ kind: 'changes', run });
  }
  return sections;
}

/** The answer's words. What broke off is left out once a retry has written it anew. */
export function textIn(sections: Section[]): string {
  const texts = sections.filter((section) => section.kind === 'text');
  const kept = texts.filter((section) => !section.isBroken || section === texts.at(-1));
  return kept.map(({ text }) => text).join('\n\n');
}

export function callsIn(items: Work[]): Call[] {
  return items.flatMap((item) => (item.kind === 'call' ? item.call : []));
}

/** A question and a plan show as themselves. */
function isWork({ name }: Call): boolean {
  return name !== 'AskUser' && name !== 'ShowPlan';
}

function addWork(sections: Section[], items: Work[]): void {
  const last = sections.at(-1);
  if (last?.kind === 'work') last.items.push(...items);
  else sections.push({ kind: 'work', items });
}
