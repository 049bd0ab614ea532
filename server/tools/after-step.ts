// What Holdall does with the Office files that a tool call wrote, so that the model need not remember to.
import { hasCode, messageOf } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { nameOf } from '#protocol/paths';
import type { ToolResult } from '#protocol/tool-result';
import { lossesBetween, type Inventory } from '../documents/compare/losses';
import type { Documents } from '../documents/documents';
import type { Checkpoints } from '../history/checkpoints';
import type { FileContent, WrittenFile } from '../history/step';
import type { View } from '../projects/view';
import { readAt, withFile } from '../storage/durable';
import type { Findings } from './findings';
import type { ToolCaller } from './tool';

export interface AfterStepDeps {
  checkpoints: Pick<Checkpoints, 'step'>;
  documents: Documents;
  findings: Findings;
  /** Another part's word to the model on what the call wrote. */
  remarkOn?: (written: WrittenFile[], step: Step) => string | undefined;
}

/** The call that wrote the file. */
export interface Step extends ToolCaller {
  tool: string;
  view: View;
}

const OFFICE_FILE = /^\.(do[ct]|xl[st]|p(pt|ps|ot))[xm]$/;

/** They drop nothing but what they were told to. */
const EXACT_TOOLS = ['EditFile', 'EditCells'];
/** What Office and macOS put beside a file. */
const COMPANION = /^(~\$|\._)/;

/** Runs a call that may change files, and adds what the checks find to its result. */
export async function checked(
  deps: AfterStepDeps,
  step: Step,
  call: () => Promise<ToolResult>,
): Promise<ToolResult> {
  const { result, written } = await deps.checkpoints.step(step.runId, call);
  const notes: string[] = [];
  for (const file of written.filter(({ path }) => OFFICE_FILE.test(extensionOf(path)))) {
    const [path] = step.view.inner(file.path);
    if (!path) continue;
    try {
      // One that rewrites the file comes last, as `file` is then out of date.
      for (const check of [checkLosses, calculate]) {
        if (step.signal.aborted) break;
        notes.push(...(await check(file, step, deps)).map((note) => `[${path}: ${note}]`));
      }
    } catch (error) {
      if (step.signal.aborted || hasCode(error, 'version-changed')) continue;
      notes.push(`[${path} could not be checked. ${messageOf(error)}]`);
    }
  }
  return {
    ...result,
    text: [result.text, ...notes, deps.remarkOn?.(written, step)].filter(Boolean).join('\n'),
  };
}

/** Someone else's workbook is left as it is, and EditCells has calculated its own. */
async function calculate(
  file: WrittenFile,
  step: Step,
  { documents, findings }: AfterStepDeps,
): Promise<string[]> {
  const isWorkbook = extensionOf(file.path).startsWith('.xl');
  if (!isWorkbook || ['EditCells', 'FetchUrl'].includes(step.tool) || file.isCopy()) return [];
  const before = file.before && (await bytesOf(file.before).catch(() => undefined));
  const { notes, bytes, warnings } = await documents.rework(
    file,
    { kind: 'calculate', before },
    step.signal,
  );
  if (bytes) await file.rewrite(bytes);
  findings.update(step.runId, file.path, { warnings });
  return notes;
}

function bytesOf({ open, size }: FileContent): Promise<Buffer> {
  return withFile(open(), (file) => readAt(file, 0, size));
}

/** Compares the file with the version before. */
async function checkLosses(
  file: WrittenFile,
  { tool, runId, signal }: Step,
  { documents, findings }: AfterStepDeps,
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
