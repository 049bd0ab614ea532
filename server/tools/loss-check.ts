// Compares an Office file that a step wrote with the version before.
import { hasCode } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { nameOf } from '#protocol/paths';
import { lossesBetween, type Inventory } from '../documents/compare/losses';
import type { Documents } from '../documents/documents';
import type { FileContent, WrittenFile } from '../history/step';
import type { Findings } from './findings';
import type { ToolCaller } from './tool';

/** They drop nothing but what they were told to. */
const EXACT_TOOLS = ['EditFile', 'EditCells'];
/** What Office and macOS put beside a file. */
const COMPANION = /^(~\$|\._)/;

export async function checkLosses(
  file: WrittenFile,
  { tool, runId, signal }: ToolCaller & { tool: string },
  { documents, findings }: { documents: Documents; findings: Findings },
): Promise<string[]> {
  const { path, before: former } = file;
  const known = findings.get(runId, path) ?? (former && findings.get(runId, former.path));
  if (COMPANION.test(nameOf(path)) || (EXACT_TOOLS.includes(tool) && !known?.dropped?.[0]))
    return [];
  const inventoryOf = async (content: FileContent): Promise<Inventory | undefined> => {
    const task = { kind: 'inventory', extension: extensionOf(content.path) } as const;
    return (await documents.rework(content, task, signal)).inventory;
  };
  const [after, before] = await Promise.all([
    inventoryOf(file),
    former &&
      inventoryOf(former).catch((error: unknown) => {
        if (hasCode(error, 'not-found')) return undefined;
        throw error;
      }),
  ]);
  // A draft that the turn made itself is the turn's to redo. A copy stands for the owner's file.
  const original = known?.dropped
    ? known.original
    : (before ?? (file.isCopy() ? after : undefined));
  const sinceOriginal = lossesBetween(original, after!);
  const { fault } = sinceOriginal;
  // The calculation that follows gives its own.
  if (tool !== 'EditCells') findings.update(runId, path, { warnings: [] });
  findings.update(runId, path, { original, fault, dropped: sinceOriginal.dropped });

  if (fault)
    return [
      `Office will refuse this file, or offer to repair it: ${fault}. Mend that before you go on`,
    ];
  if (former && !before)
    return ['No copy of the version before was kept, so it is not known what this step dropped'];
  const { dropped } = lossesBetween(before, after!);
  if (!dropped[0] || EXACT_TOOLS.includes(tool)) return [];
  const advice =
    'Unless that was asked for, put it back or tell the user, who can undo this turn. EditCells and EditFile drop nothing';
  return [`This step dropped ${dropped.join(', ')}. ${advice}`];
}
