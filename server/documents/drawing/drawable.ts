import type { Reworked } from '../jobs';
import { Archive } from '../office/archive';
import { fillResults } from '../office/calc/calculate';
import { rewrite } from '../office/rewrite';

/** A copy of a workbook to draw from, with no bytes if the file itself will do. */
export async function drawable(stored: Buffer): Promise<Reworked> {
  const { bytes, notes } = await fillResults(stored);
  // What is wrong with a damaged file is for its reader to say.
  return { notes, bytes: (await withBoundedBars(bytes ?? stored).catch(() => undefined)) ?? bytes };
}

/** The renderer leaves out a data bar whose ends are "automatic", which is Excel's default. */
async function withBoundedBars(bytes: Buffer): Promise<Buffer | undefined> {
  const archive = await Archive.open(bytes);
  const changes = new Map<string, string>();
  for (const { type, target } of archive.relationsOf(archive.mainPart()).values()) {
    const sheet = type === 'worksheet' && archive.read(target);
    if (!sheet || !sheet.includes('<x14:cfvo type="auto')) continue;
    const bounded = String(sheet)
      .replace(/(<x14:cfvo type=)"autoMin"\s*\/>/g, '$1"num"><xm:f>0</xm:f></x14:cfvo>')
      .replace(/(<x14:cfvo type=)"autoMax"/g, '$1"max"');
    changes.set(target, bounded);
  }
  return changes.size > 0 ? rewrite(archive, changes) : undefined;
}
