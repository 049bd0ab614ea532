import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import { pdfNameOf } from '#protocol/office-files';
import { withFile } from '../../storage/durable';
import type { ToolDeps } from '../deps';
import { answer, defineTool, type Tool } from '../tool';
import { locate, pathOf } from './locate';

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

export function savePdfTool(deps: ToolDeps): Tool {
  const { workspace, documents, policy } = deps;
  return defineTool({
    name: 'SavePdf',
    description: 'Saves a DOCX or PPTX as PDF.',
    schema: z.object({ path: z.string(), to: z.string().optional() }),
    readOnly: false,
    async run({ path, to }, call) {
      const { entry, note } = await locate(deps, path, 'file');
      const target = pathOf(deps, to ?? pdfNameOf(entry.path));
      if (!/\.pdf$/i.test(target)) throw new HoldallError('bad-request', 'to must end in .pdf');
      // It may be the signed copy, which nobody asked to replace.
      const before = await workspace.stat(target);
      if (before && !to) {
        throw new HoldallError('conflict', `${target} exists. Give it as to, or give another name`);
      }
      const { signal, runId, onReplace } = call;
      const pdf = await withFile(workspace.open(entry.path), async (file) =>
        (await documents.open(file, entry.path, { signal, format: 'office' }))!.pdf(),
      );
      await policy.permitWrite('SavePdf', target, `A PDF of ${entry.path}`, call);
      await workspace.write(target, pdf, { kind: 'run', runId }, { onReplace });
      const saved = `${before ? 'Replaced' : 'Created'} ${target} (${formatBytes(pdf.length)})`;
      return answer(note, saved);
    },
  });
}
