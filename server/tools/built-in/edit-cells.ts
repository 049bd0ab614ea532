import * as z from 'zod';
import { formatCount } from '#protocol/format';
import type { ToolDeps } from '../deps';
import { answer, defineTool, type Tool } from '../tool';
import { locate } from './locate';

export function editCellsTool(deps: ToolDeps): Tool {
  const { workspace, documents, policy, findings } = deps;
  return defineTool({
    name: 'EditCells',
    description: 'Sets cells of an XLSX workbook and recalculates it, keeping all else.',
    schema: z.object({
      path: z.string(),
      cells: z
        .array(
          z.object({
            cell: z.string().describe("Such as 'Q1 plan'!B3"),
            value: z
              .union([z.number(), z.string(), z.boolean(), z.null()])
              .describe('=formula, number, text or 2026-03-31'),
          }),
        )
        .min(1),
    }),
    readOnly: false,
    async run({ path: asked, cells }, call) {
      const { entry, note } = await locate(deps, asked, 'file');
      const { path, size, version } = entry;
      const file = { path, size, open: () => workspace.open(path) };
      const edit = { kind: 'edit-cells', cells } as const;
      const { bytes, notes, warnings } = await documents.rework(file, edit, call.signal);
      const preview = cells.map(({ cell, value }) => `${cell}: ${value ?? ''}`).join('\n');
      await policy.permitWrite('EditCells', path, preview, call);
      const { runId, onReplace } = call;
      if (bytes) await workspace.write(path, bytes, { kind: 'run', runId }, { version, onReplace });
      findings.update(runId, path, { warnings });
      return answer(note, `Set ${formatCount(cells.length, 'cell')} in ${path}`, ...notes);
    },
  });
}
