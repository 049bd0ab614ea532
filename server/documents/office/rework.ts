// The jobs of a reader process that check or change an Office file.
import type { Rework, Reworked } from '../jobs';

export async function rework(bytes: Buffer, task: Rework): Promise<Reworked> {
  switch (task.kind) {
    case 'inventory': {
      const { inventoryOf } = await import('../compare/inventory');
      return { notes: [], inventory: await inventoryOf(bytes, task.extension, task.isForDiff) };
    }
    case 'edit-text':
      return (await import('../edit/edit-text')).editText(bytes, task);
    case 'tracked':
      return (await import('../edit/tracked')).reviewTracked(bytes, task.decision);
    case 'calculate':
      return (await import('./calc/calculate')).updateResults(bytes, task.before);
    case 'edit-cells':
      return (await import('./calc/edit-cells')).editCells(bytes, task.cells);
    case 'fill':
      return (await import('../drawing/drawable')).drawable(bytes);
  }
}
