// PDFium, Chrome's PDF engine, as WebAssembly. Its functions are C's, and answer through memory.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { init, type Methods } from '@embedpdf/pdfium';
import { HoldallError } from '#protocol/errors';
import type { Box } from '../layout/rows';

const wasm = createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm');
const library = await init({ wasmBinary: new Uint8Array(readFileSync(wasm)).buffer });
library.PDFiumExt_Init();

export const pdfium: Methods = library;
/** A view of it becomes empty whenever the memory grows. */
export const heap = library.pdfium as unknown as { HEAPU8: Uint8Array };
const { malloc, free } = library.pdfium.wasmExports;
/** The same functions without their wrappers, for calls made by the thousand. They take only numbers. */
export const raw = { ...library.pdfium.wasmExports } as unknown as Methods;

/** Room for the few numbers that a call answers with. */
export const OUT = malloc(64);
let floats: Float32Array = new Float32Array();
let doubles: Float64Array = new Float64Array();

export function floatAt(index: number): number {
  if (floats.length === 0) floats = new Float32Array(heap.HEAPU8.buffer, OUT, 16);
  return floats[index]!;
}

export function outDoubles(): [number, number] {
  if (doubles.length === 0) doubles = new Float64Array(heap.HEAPU8.buffer, OUT, 2);
  return [doubles[0]!, doubles[1]!];
}

/** The way of drawing text that leaves no ink. */
export const INVISIBLE = 3;

const ERRORS: Record<number, string> = {
  4: 'This PDF is protected by a password. Ask for a copy without one.',
  5: 'This PDF is protected by a certificate or rights management. Ask for an unprotected copy.',
};

export async function usingPdf<T>(
  bytes: Buffer,
  work: (pdf: number) => T | Promise<T>,
): Promise<T> {
  const copy = malloc(bytes.length);
  heap.HEAPU8.set(bytes, copy);
  const pdf = pdfium.FPDF_LoadMemDocument(copy, bytes.length, '');
  try {
    if (pdf) return await work(pdf);
    const cause = isCutOff(bytes) ? 'cut off before its end' : 'damaged';
    const message = ERRORS[pdfium.FPDF_GetLastError()] ?? `This PDF is ${cause} and cannot be read`;
    throw new HoldallError('unreadable', message);
  } finally {
    if (pdf) pdfium.FPDF_CloseDocument(pdf);
    free(copy);
  }
}

export function isCutOff(bytes: Buffer): boolean {
  return !bytes.subarray(-4096).includes('%%EOF');
}

/** For the calls that first tell a string's size and then fill it in. On one line. */
export function stringFrom(
  fill: (at: number, bytes: number) => number,
  encoding: 'utf16le' | 'utf8' = 'utf16le',
): string {
  const size = fill(0, 0);
  if (size <= 0) return '';
  const at = malloc(size);
  fill(at, size);
  const text = Buffer.from(heap.HEAPU8.buffer, at, size).toString(encoding);
  free(at);
  return text.replace(/[\p{Cc}\s]+/gu, ' ').trim();
}

/** A PDF measures upwards, and a `Box` downwards. */
export function boxOf(x1: number, y1: number, x2: number, y2: number): Box {
  return {
    left: Math.min(x1, x2),
    top: -Math.max(y1, y2),
    right: Math.max(x1, x2),
    bottom: -Math.min(y1, y2),
  };
}

/** The rectangle that the last call wrote to `OUT`. */
export function outBox(): Box {
  return boxOf(floatAt(0), floatAt(1), floatAt(2), floatAt(3));
}

/** The forms of one document, set up when the first field is met. Scripts in them never run. */
export class Forms {
  #info = 0;
  #handle = 0;

  constructor(private readonly pdf: number) {}

  with<T>(page: number, work: (form: number) => T): T {
    this.#info ||= pdfium.PDFiumExt_OpenFormFillInfo();
    this.#handle ||= pdfium.PDFiumExt_InitFormFillEnvironment(this.pdf, this.#info);
    pdfium.FORM_OnAfterLoadPage(page, this.#handle);
    try {
      return work(this.#handle);
    } finally {
      pdfium.FORM_OnBeforeClosePage(page, this.#handle);
    }
  }

  close(): void {
    if (this.#handle) pdfium.PDFiumExt_ExitFormFillEnvironment(this.#handle);
    if (this.#info) pdfium.PDFiumExt_CloseFormFillInfo(this.#info);
  }
}
