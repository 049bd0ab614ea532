// What Holdall does with the Office files that a tool call wrote, so that the model need not remember to.
import { hasCode, messageOf } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import type { ToolResult } from '#protocol/tool-result';
import type { Documents } from '../documents/documents';
import type { Checkpoints } from '../history/checkpoints';
import type { FileContent, WrittenFile } from '../history/step';
import type { View } from '../projects/view';
import { readAt } from '../storage/durable';
import { withFile } from './built-in/locate';
import type { Findings } from './findings';
import { checkLosses } from './loss-check';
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

/** Gives what the model should know of the file, if anything. */
type Check = (file: WrittenFile, step: Step, deps: AfterStepDeps) => Promise<string[]>;

const OFFICE_FILE = /^\.(do[ct]|xl[st]|p(pt|ps|ot))[xm]$/;

/** In this order. One that rewrites the file comes last, as `file` is then out of date. */
const CHECKS: Check[] = [checkLosses, calculate];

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
      for (const check of CHECKS) {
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
