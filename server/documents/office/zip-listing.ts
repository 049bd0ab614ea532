import { formatBytes, formatCount } from '#protocol/format';
import type { Archive } from './archive';
import { plainLine, tableOf, type Block } from './markdown';

/** Expands nothing, so it is quick and safe whatever the zip holds. */
export function listZip({ entries }: Archive): Block[] {
  const files = entries.filter(({ fileName }) => !fileName.endsWith('/'));
  const total = formatBytes(files.reduce((sum, file) => sum + file.uncompressedSize, 0));
  const rows = files.map((file) => [
    plainLine(file.fileName) + (file.isEncrypted() ? ' [protected with a password]' : ''),
    formatBytes(file.uncompressedSize),
    file.getLastModDate({ timezone: 'UTC' }).toISOString().slice(0, 10),
  ]);
  const table = [['Name', 'Size', 'Changed'], ...rows].map((row) => row.map((text) => [text]));
  const summary = `[A zip of ${formatCount(files.length, 'file')}, ${total} when unpacked. Their contents are left out: unpack it to read them]`;
  return [summary, ...(files.length > 0 ? tableOf(table) : [])];
}
