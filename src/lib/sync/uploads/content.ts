import type { FileBytes } from '$lib/store/records';

export type Bytes = Uint8Array<ArrayBuffer>;

export function sizeOf(content: FileBytes): number {
  return ArrayBuffer.isView(content) ? content.length : content.size;
}

export async function bytesOf(content: FileBytes): Promise<Bytes> {
  return ArrayBuffer.isView(content) ? content : new Uint8Array(await content.arrayBuffer());
}
