import type { Run } from '../run';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** "model · 12K in (9K cached) · 340 out · 6% of context", or as much of it as is known. */
export function describeTokenUse(runs: Run[]): string {
  const usage = runs.flatMap((run) => run.usage);
  const total = (field: 'input' | 'cached' | 'output'): number =>
    usage.reduce((sum, request) => sum + request[field], 0);
  const { model, contextTokens } = runs.at(-1) ?? {};
  const last = usage.at(-1);
  if (!last) return model ?? '';

  const cached = total('cached') > 0 ? ` (${compact.format(total('cached'))} cached)` : '';
  const filled = contextTokens && Math.round((100 * (last.input + last.output)) / contextTokens);
  return [
    model,
    `${compact.format(total('input'))} tokens in${cached}, ${compact.format(total('output'))} out`,
    filled && `${filled}% of context`,
  ]
    .filter(Boolean)
    .join(' · ');
}
