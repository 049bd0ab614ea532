import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { pdfNameOf } from '#protocol/office-files';
import type { ToolDeps } from '../deps';
import { locate, pathOf, withFile } from './locate';
import { answer, defineTool, type Tool } from '../tool';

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
