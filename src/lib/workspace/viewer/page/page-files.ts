import { formatBytes } from '#protocol/format';
import { MiB } from '#protocol/limits';
import { isWithin, parentOf } from '#protocol/paths';
import { decoded } from '#protocol/place';
import { asWorkspacePath } from '$lib/ui/markdown/links';
import { extensionOf } from '#protocol/extensions';

const MOST_BYTES = 64 * MiB;
/** The server hands out these as plain text. */
const TYPES: Record<string, string> = {
  '.js': 'text/javascript;charset=utf-8',
  '.mjs': 'text/javascript;charset=utf-8',
  '.css': 'text/css;charset=utf-8',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

export interface PageFilesDeps {
  /** Rejects a file of more than `mostBytes`. */
  read(path: string, mostBytes: number): Promise<Blob>;
  onmissing(address: string): void;
  /** The folder of the page's project, which it cannot read out of (S5). */
  wall?: string;
}

/** The workspace files that one showing of a page may read. */
export class PageFiles {
  readonly folder: string;
  readonly #files = new Map<string, Promise<Blob>>();
  #bytes = 0;

  constructor(
    path: string,
    private readonly deps: PageFilesDeps,
  ) {
    this.folder = parentOf(path);
  }

  /** Nothing for an address outside the workspace, or in a hidden file or folder. */
  pathOf(address: string, folder = this.folder): string | undefined {
    const path = asWorkspacePath(decoded(address.trim().replace(/[?#].*/s, '')), folder);
    const below = path && isWithin(path, this.folder) ? path.slice(this.folder.length) : path;
    return below === undefined || /(^|\/)\./.test(below) ? undefined : path;
  }

  /** A file that the page's markup, styles or imports name. */
  async named(address: string, folder = this.folder): Promise<Blob | undefined> {
    const path = this.pathOf(address, folder);
    const isInReach = path && isWithin(path, this.deps.wall ?? '');
    const file = isInReach ? await this.#load(path).catch(() => undefined) : undefined;
    if (!file) this.deps.onmissing(address);
    return file;
  }

  /** A file that a running script asks for, which must be in the page's folder or below it. */
  async requested(address: string): Promise<string | undefined> {
    const path = this.pathOf(address);
    if (!path || !isWithin(path, this.folder)) return void this.deps.onmissing(address);
    const file = await this.named(address);
    return file && dataUrlOf(file);
  }

  #load(path: string): Promise<Blob> {
    const loading =
      this.#files.get(path) ??
      this.deps.read(path, MOST_BYTES - this.#bytes).then((file) => {
        this.#bytes += file.size;
        if (this.#bytes > MOST_BYTES) throw new Error(`Over ${formatBytes(MOST_BYTES)} in all`);
        return new Blob([file], { type: TYPES[extensionOf(path)] ?? file.type });
      });
    this.#files.set(path, loading);
    return loading;
  }
}

/** Not a blob's address, which a page with no origin may not load. */
export function dataUrlOf(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
