// The legacy build, as the other needs a browser from the last few months.
import {
  getDocument,
  GlobalWorkerOptions,
  type PDFDocumentLoadingTask,
} from 'pdfjs-dist/legacy/build/pdf.mjs';
import workerUrl from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url';
import { nameOf } from '#protocol/paths';
import { request } from '$lib/session/api';

GlobalWorkerOptions.workerSrc = workerUrl;

/** Image decoders, symbol fonts and East Asian character maps, under the names the build gave them. */
const RESOURCES = new Map(
  Object.entries(
    import.meta.glob<string>(
      [
        '/node_modules/pdfjs-dist/wasm/{jbig2,openjpeg}.wasm',
        '/node_modules/pdfjs-dist/standard_fonts/Foxit{Symbol,Dingbats}.pfb',
        '/node_modules/pdfjs-dist/cmaps/*.bcmap',
      ],
      { query: '?url&no-inline', import: 'default', eager: true, exhaustive: true },
    ),
  ).map(([path, url]) => [nameOf(path), url]),
);

class BundledResources {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = RESOURCES.get(filename);
    if (!url) throw new Error(`${filename} is not part of the app`);
    return new Uint8Array(await (await request(url)).arrayBuffer());
  }
}

/** Has the service worker keep all that a PDF may need, for one that is kept offline. */
export async function fetchViewer(): Promise<void> {
  for (const url of [workerUrl, ...RESOURCES.values()]) await (await fetch(url)).blob();
}

/** From bytes, or from an address, of which only the ranges in use are fetched. */
export function openPdf(source: ArrayBuffer | string): PDFDocumentLoadingTask {
  return getDocument({
    // The worker takes the buffer that it is given.
    ...(typeof source === 'string' ? { url: source } : { data: source.slice(0) }),
    disableAutoFetch: true,
    disableStream: true,
    isEvalSupported: false,
    useWorkerFetch: false,
    BinaryDataFactory: BundledResources,
  });
}

export function whyUnreadable(error: unknown): string {
  const needsPassword = error instanceof Error && error.name === 'PasswordException';
  return needsPassword ? 'This PDF needs a password' : 'This PDF cannot be read';
}
