// Passes a file or text out of the app: to the downloads folder, or to the system's share sheet.
import { MiB } from '#protocol/limits';
import { toast } from './toasts.svelte';

export type Way = 'save' | 'share';

const BLOB_LIFE_MS = 60_000;
/** A shared file is fetched whole first, so a larger one is downloaded. */
const MOST_SHARED_BYTES = 256 * MiB;

export function canShare(data: ShareData): boolean {
  return navigator.canShare?.(data) ?? false;
}

export function canShareFile(name: string): boolean {
  return canShare({ files: [new File([''], name, { type: 'text/plain' })] });
}

/** Resolves false if the browser refuses. Closing the sheet is no refusal. */
export async function share(data: ShareData): Promise<boolean> {
  return navigator.share(data).then(
    () => true,
    (error: DOMException) => error.name === 'AbortError',
  );
}

/** Takes the answer to a request for the file, and reads it only if it must. */
export async function handOverResponse(name: string, response: Response, way: Way): Promise<void> {
  const fits = Number(response.headers.get('content-length')) <= MOST_SHARED_BYTES;
  if (usesSheet(name, way) && fits) return handOver(name, await response.blob(), way);
  await response.body?.cancel();
  saveUrl(name, response.url);
}

export async function handOver(name: string, content: BlobPart, way: Way = 'save'): Promise<void> {
  if (!usesSheet(name, way)) return saveBlob(name, content);
  const type = content instanceof Blob ? content.type.replace(/;.*/, '') : 'text/plain';
  const file = new File([content], name, { type });
  // Chromium shares only some kinds of file, and does not say which until it is tried.
  const open = async (): Promise<void> => {
    if (!(await share({ files: [file] }))) saveBlob(name, content);
  };
  if (navigator.userActivation?.isActive !== false) return open();
  // The tap is too long ago to open the sheet.
  const action = { label: 'Share', run: () => void open() };
  toast.show(`${name} is ready`, { action, sticky: true });
}

/** In an app on the iOS home screen, a download opens a viewer with no way back. */
function usesSheet(name: string, way: Way): boolean {
  const isIosApp =
    'standalone' in navigator && !!navigator.standalone && navigator.maxTouchPoints > 0;
  return (way === 'share' || isIosApp) && canShareFile(name);
}

function saveBlob(name: string, content: BlobPart): void {
  // With this type the address can never open as a page on our origin (S4).
  const url = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  saveUrl(name, url);
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFE_MS);
}

export function saveUrl(name: string, href: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}
