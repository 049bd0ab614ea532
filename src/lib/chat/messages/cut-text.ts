const FENCES = /^[ \t]*(`{3,}|~{3,})([^`\n]*)$/gm;

export function isInCode(text: string): boolean {
  return openFence(text) !== undefined;
}

/** So that what comes after this text is not read as code. */
export function closeCode(text: string): string {
  const open = openFence(text);
  return open ? `${text}\n${open}` : text;
}

/** Joins a reply that was cut off to its continuation, which may open the cut code block again. */
export function joinCutText(start: string, rest: string): string {
  const fences = [...rest.matchAll(FENCES)];
  const [first] = fences;
  // A fence that names a language closes nothing. A bare one opens if it has a partner.
  const reopens = first && (first[2]?.trim() || fences.length % 2 === 0);
  if (!reopens || !isInCode(start)) return start + rest;
  if (rest.slice(0, first.index).trim()) {
    return first[2]?.trim() ? `${closeCode(start)}\n\n${rest}` : start + rest;
  }

  const code = rest.slice(first.index + first[0].length + 1);
  const cutLine = start.slice(start.lastIndexOf('\n') + 1);
  return code.startsWith(cutLine) ? start + code.slice(cutLine.length) : start + code;
}

function openFence(text: string): string | undefined {
  let open: string | undefined;
  for (const [, marks = '', language] of text.matchAll(FENCES)) {
    if (!open) open = marks;
    else if (marks.startsWith(open) && !language?.trim()) open = undefined;
  }
  return open;
}
