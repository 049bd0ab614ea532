import { HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import { WINDOW, type LineRange, type LineWindow } from '../../documents/line-window';

export interface Presentation extends LineRange {
  path: string;
  size: number;
  /** How to get the lines from `nextLine` on. */
  readOn: (nextLine: number) => string;
}

/** Says where a window lies in its file, and how to read on. */
export function footerOf(
  window: LineWindow,
  { path, size, readOn }: Presentation,
): string | undefined {
  const { lines, firstLine, totalLines, isCut } = window;
  const lastLine = firstLine + lines.length - 1;
  if (isCut) {
    const shown = `this is its first ${formatBytes(WINDOW.bytes)}, and a command can get the rest`;
    return `[Line ${firstLine} is very long: ${shown}. ${readOn(firstLine + 1)}]`;
  }
  if (totalLines === undefined) {
    const shown = `Lines ${firstLine}-${lastLine} of a ${formatBytes(size)} file`;
    return `[${shown}. ${readOn(lastLine + 1)}]`;
  }
  if (firstLine === 1) return lines.some(Boolean) ? undefined : `[${path} holds no text]`;
  if (lines.length === 0) {
    const length = formatCount(totalLines, 'line');
    throw new HoldallError('bad-request', `startLine is ${firstLine}, but ${path} has ${length}`);
  }
  return `[Lines ${firstLine}-${lastLine}, the end of the file]`;
}
