import type { ChangedBy, TurnSummary } from '#protocol/history';

const AUTHORS: Record<ChangedBy, string> = {
  agent: 'The agent',
  mcp: 'An MCP client',
  user: 'You',
  http: 'A script',
  upload: 'An upload',
  undo: 'Undo',
  restore: 'Restore',
  outside: 'Another program',
  unknown: 'First seen',
};

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function titleOf({ label, paths, total }: TurnSummary): string {
  return (
    label ?? paths.join(', ') + (total > paths.length ? ` and ${total - paths.length} more` : '')
  );
}

export function whoAndWhen({ by, at }: { by: ChangedBy; at: number }): string {
  return `${AUTHORS[by]} · ${MOMENT.format(at)}`;
}
