// The renderer's entry for Node draws no sheets, tracked changes or newer charts, and breaks lines
// by other metrics than the viewer. So its browser entries run here, on these few stand-ins.
import { Worker as Thread, type Transferable } from 'node:worker_threads';
import {
  createCanvas,
  DOMMatrix,
  GlobalFonts,
  ImageData,
  loadImage,
  Path2D,
} from '@napi-rs/canvas';
import type { Canvas, FontFaceDescriptors, FontKey } from '@napi-rs/canvas';
import { installImageBitmapShim, installOffscreenCanvasShim } from '@silurus/ooxml/node';

/** Runs before a parser. All that the parser fetches is its own WebAssembly. */
const WORKER_SCOPE = `
  import { readFile } from 'node:fs/promises';
  import { parentPort } from 'node:worker_threads';
  globalThis.self = globalThis;
  self.postMessage = (data, transfer) => parentPort.postMessage(data, transfer);
  self.fetch = (url) => readFile(new URL(url));
  parentPort.on('message', (data) => self.onmessage({ data }));`;

class Worker extends EventTarget {
  readonly #thread: Thread;

  /** Without blobs, the renderer hands over its parser's code as a data address. */
  constructor(address: string) {
    super();
    const url = new URL(address.replace(',', `,${encodeURIComponent(WORKER_SCOPE)}`));
    this.#thread = new Thread(url, { execArgv: [] })
      .on('message', (data: unknown) => this.dispatchEvent(new MessageEvent('message', { data })))
      .on('error', ({ message }: Error) =>
        this.dispatchEvent(Object.assign(new Event('error'), { message })),
      );
  }

  postMessage(data: unknown, transfer?: Transferable[]): void {
    this.#thread.postMessage(data, transfer);
  }

  terminate(): void {
    void this.#thread.terminate();
  }
}

/** The canvas takes equal bytes for one font, and removes it under every name. So each gets its own. */
export function addFont(
  bytes: Uint8Array,
  family: string,
  descriptors?: FontFaceDescriptors,
): FontKey | null {
  const font = withoutLigatures(Buffer.concat([bytes, Buffer.from(family)]));
  return GlobalFonts.register(font, family, descriptors);
}

/**
 * A joined "ti" has no character of its own, so a PDF's text would read "opera ons". Office joins
 * no letters unasked, and the canvas has no switch, so these features are renamed.
 */
function withoutLigatures(font: Buffer): Buffer {
  const entry = font.subarray(0, 12 + 16 * font.readUInt16BE(4)).indexOf('GSUB');
  if (entry < 0) return font;
  const table = font.readUInt32BE(entry + 8);
  const features = table + font.readUInt16BE(table + 6);
  for (let index = 0; index < font.readUInt16BE(features); index++) {
    const at = features + 2 + 6 * index;
    if (/liga|clig|calt/.test(font.toString('latin1', at, at + 4))) font.write('_', at + 3);
  }
  return font;
}

class FontFace {
  status = 'unloaded';
  key: FontKey | null = null;

  /** A source that is text asks for an installed font. None is used, so every server draws alike. */
  constructor(
    public family: string,
    private readonly source: ArrayBuffer | string,
    private readonly descriptors: FontFaceDescriptors = {},
  ) {
    Object.assign(this, { weight: 'normal', style: 'normal' }, descriptors);
  }

  load(): Promise<this> {
    if (typeof this.source !== 'string') {
      this.key ??= addFont(new Uint8Array(this.source), this.family, this.descriptors);
    }
    this.status = this.key ? 'loaded' : 'error';
    return this.key ? Promise.resolve(this) : Promise.reject(new Error(`No font ${this.family}`));
  }
}

/** A font that one document embeds must not letter the next. */
class FontFaceSet extends Set<FontFace> {
  override delete(face: FontFace): boolean {
    if (face.key) GlobalFonts.remove(face.key);
    return super.delete(face);
  }
}

/** A picture in a format that the canvas does not know is a grey box, and costs no whole page. */
function placeholder(): Canvas {
  const canvas = createCanvas(1, 1);
  Object.assign(canvas.getContext('2d'), { fillStyle: '#ddd' }).fillRect(0, 0, 1, 1);
  return canvas;
}

const fonts = new FontFaceSet();
const GLOBALS = {
  self: { fonts },
  document: { fonts, createElement: () => createCanvas(1, 1) },
  Worker,
  FontFace,
  DOMMatrix,
  ImageData,
  Path2D,
};
const canvases = {
  createCanvas,
  loadImage: (bytes: ArrayBuffer | Uint8Array) =>
    loadImage(new Uint8Array(bytes)).catch(placeholder),
};

/** Only meanwhile: the other readers in this process would take it for a browser. */
export async function asInBrowser<T>(work: () => Promise<T>): Promise<T> {
  const undoings = [installOffscreenCanvasShim(canvases), installImageBitmapShim(canvases)];
  Object.assign(globalThis, GLOBALS);
  try {
    return await work();
  } finally {
    for (const undo of undoings) undo();
    for (const name of Object.keys(GLOBALS)) Reflect.deleteProperty(globalThis, name);
  }
}
