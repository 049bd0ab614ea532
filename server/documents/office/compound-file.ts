import { createRequire } from 'node:module';
import type * as SheetJs from '@e965/xlsx';
import { damaged, passwordProtected } from './refusals';

/** The CommonJS build, since only that one loads the code pages that older files need. */
export const sheetJs = createRequire(import.meta.url)('@e965/xlsx') as typeof SheetJs;

interface Container {
  FullPaths: string[];
  FileIndex: { content?: Uint8Array; size: number }[];
}

/** The container of Office files before 2007, of Outlook's messages, and of protected newer files. */
export class CompoundFile {
  readonly #streams = new Map<string, Container['FileIndex'][number]>();

  constructor(bytes: Buffer) {
    const reader = sheetJs.CFB as { parse(bytes: Buffer): Container };
    try {
      const { FullPaths, FileIndex } = reader.parse(bytes);
      for (const [index, path] of FullPaths.entries()) {
        this.#streams.set(path.slice(path.indexOf('/') + 1).toLowerCase(), FileIndex[index]!);
      }
    } catch (error) {
      throw damaged('its list of contents is missing or broken', error);
    }
    if (this.has('EncryptedPackage') || this.has('EncryptedSummary')) throw passwordProtected();
    const isCut = [...this.#streams.values()].some(
      ({ content, size }) => content && content.length < size,
    );
    if (isCut || this.#streams.size < 2) throw damaged('it ends early');
  }

  has(name: string): boolean {
    return this.#streams.has(name.toLowerCase());
  }

  /** Empty if the file has no such stream. */
  read(name: string): Buffer {
    return Buffer.from(this.#streams.get(name.toLowerCase())?.content ?? []);
  }
}
