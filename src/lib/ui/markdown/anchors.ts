// Places in rendered Markdown have no ids: those would clash between replies, and with the app's own.

/** Goes to a footnote, its mark, or the heading that GitHub would give this name. */
export function goToAnchor(inside: Element, name: string): void {
  const root = inside.closest('.markdown');
  const seen = new Map<string, number>();
  const wanted = slugOf(name);
  for (const target of root?.querySelectorAll<HTMLElement>('.heading, [data-anchor]') ?? []) {
    const slug = target.dataset.anchor ?? slugOf(target.textContent);
    const repeats = seen.get(slug) ?? 0;
    seen.set(slug, repeats + 1);
    if ((repeats > 0 ? `${slug}-${repeats}` : slug) !== wanted) continue;
    target.focus({ preventScroll: true });
    return target.scrollIntoView({ block: target.dataset.anchor ? 'center' : 'start' });
  }
}

function slugOf(text: string): string {
  const kept = text
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '');
  return kept.replaceAll(' ', '-');
}
