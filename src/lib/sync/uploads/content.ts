import type { Content } from '$lib/store/records';

export type Bytes = Uint8Array<ArrayBuffer>;

export function sizeOf(content: Content): number {
  return ArrayBuffer.isView(content) ? content.length : content.size;
}

export async function bytesOf(content: Content): Promise<Bytes> {
  return ArrayBuffer.isView(content) ? content : new Uint8Array(await content.arrayBuffer());
}
