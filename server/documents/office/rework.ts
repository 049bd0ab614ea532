// The jobs of a reader process that check or change an Office file.
import type { Rework, Reworked } from '../jobs';

export async function rework(bytes: Buffer, task: Rework): Promise<Reworked> {
  switch (task.kind) {
    case 'edit-text':
      return (await import('../edit/edit-text')).editText(bytes, task);
    case 'fill':
      return (await import('./calc/calculate')).fillResults(bytes);
  }
}
