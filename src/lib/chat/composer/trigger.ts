/** A `/skill` or `@path` that may be being typed at the caret. A path can hold spaces. */
export interface Trigger {
  kind: 'skill' | 'path';
  query: string;
  /** Where its `/` or `@` stands in the text. */
  start: number;
}

/** No name is longer, and a large paste is not searched on every keystroke. */
const LONGEST_QUERY = 300;

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(Math.max(0, caret - LONGEST_QUERY), caret);
  const skill = caret === before.length ? /^\/([\w-]*)$/.exec(before)?.[1] : undefined;
  if (skill !== undefined) return { kind: 'skill', query: skill, start: 0 };
  const path = /(?:^|\s)@((?! )[^\n\t@]*)$/.exec(before)?.[1];
  if (path !== undefined) return { kind: 'path', query: path, start: caret - path.length - 1 };
}

/** The text with the trigger's query replaced by `choice`, and where the caret then belongs. */
export function complete(
  text: string,
  { start, query }: Trigger,
  choice: string,
): { text: string; caret: number } {
  const head = `${text.slice(0, start + 1)}${choice} `;
  const tail = text.slice(start + 1 + query.length).replace(/^ /, '');
  return { text: head + tail, caret: head.length };
}
