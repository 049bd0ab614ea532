import FileDown from '@lucide/svelte/icons/file-down';
import type { MenuItem } from '$lib/ui/menu';
import type { Format, Writing } from './model/portable';

const LABELS = { docx: 'Save as Word', pdf: 'Save as PDF', md: 'Export as Markdown' };

/** Menu items that hand some Markdown over as a file. */
export function savingAs(
  read: () => Writing | Promise<Writing>,
  formats: Format[] = ['docx', 'pdf'],
): MenuItem[] {
  return formats.map((format) => ({
    label: LABELS[format],
    icon: FileDown,
    onselect: async () => (await import('./model/portable')).saveAs(format, await read()),
  }));
}
