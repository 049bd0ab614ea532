import { readdir } from 'node:fs/promises';
import type { ToolkitStatus } from '#protocol/tools';
import type { Host } from '../host';
import { packageFolders } from './environment';
import type { Python } from './interpreter';

/** What the toolkit is for: each package, and the name that imports it. */
export const TOOLKIT_MODULES = {
  pandas: 'pandas',
  numpy: 'numpy',
  matplotlib: 'matplotlib',
  openpyxl: 'openpyxl',
  'python-docx': 'docx',
  'python-pptx': 'pptx',
  pillow: 'PIL',
  pypdf: 'pypdf',
  reportlab: 'reportlab',
};

/** The version of each that a command would get. Read from folder names: nothing runs. */
export async function toolkitPackages(
  python: Python,
  host: Host,
): Promise<ToolkitStatus['packages']> {
  const versions = new Map<string, string>();
  for (const folder of packageFolders(python, host).reverse()) {
    for (const entry of await readdir(folder).catch(() => [])) {
      const [, name, version] = /^([\w.]+)-(\d[\w.+!]*?)(?:-py.*)?\.\w+-info$/.exec(entry) ?? [];
      if (name && version) versions.set(name.toLowerCase().replaceAll('_', '-'), version);
    }
  }
  return Object.keys(TOOLKIT_MODULES).map((name) => ({ name, version: versions.get(name) }));
}
