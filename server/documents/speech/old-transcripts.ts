import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { keyOf, sha256 } from '../results';

/** The digest of the readers of 0.1.0, which went into the name of all that it cached. */
const READERS = 'd1cd2f2320e36df48b74f452fb650a3f99ce514d481af098339941f22509430b';

/**
 * The migration of the document cache. A name of 0.1.0 does not say what it was made from, so each
 * content is tried. The rest, which today's readers make better, goes as belonging to no content.
 */
export async function renameOldTranscripts(
  folder: string,
  engine: string,
  keptHashes?: () => string[],
): Promise<void> {
  const old = new Set((await readdir(folder)).filter((name) => !name.includes('-')));
  if (old.size === 0) return;
  for (const hash of keptHashes?.() ?? []) {
    const name = sha256(READERS + JSON.stringify([hash, engine]));
    if (old.has(name)) await rename(join(folder, name), join(folder, keyOf(hash, engine)));
  }
}
