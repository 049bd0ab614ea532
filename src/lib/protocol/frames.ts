import { HoldallError } from './errors';
import { LIMITS } from './limits';

/** File bytes for an open stream. `offset` counts the file's bytes, not the deflated ones. */
export interface Frame {
  stream: number;
  offset: number;
  deflated: boolean;
  payload: Uint8Array;
}

// Big-endian: u32 encoding (0 plain, 1 raw deflate), u32 stream, u64 offset.
export const FRAME_HEADER_BYTES = 16;

export function encodeFrame(
  { stream, offset, deflated, payload }: Frame,
  into = new ArrayBuffer(FRAME_HEADER_BYTES + payload.length),
): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(into, 0, FRAME_HEADER_BYTES + payload.length);
  const header = new DataView(into);
  header.setUint32(0, deflated ? 1 : 0);
  header.setUint32(4, stream);
  header.setBigUint64(8, BigInt(offset));
  bytes.set(payload, FRAME_HEADER_BYTES);
  return bytes;
}

export function decodeFrame(bytes: Uint8Array): Frame {
  const length = bytes.length - FRAME_HEADER_BYTES;
  if (length <= 0) {
    throw new HoldallError('bad-frame', 'A frame needs a 16-byte header and at least one byte');
  }
  if (length > LIMITS.frameBytes) {
    throw new HoldallError('too-large', `A frame can carry at most ${LIMITS.frameBytes} bytes`);
  }
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const encoding = header.getUint32(0);
  const offset = Number(header.getBigUint64(8));
  if (encoding > 1) throw new HoldallError('bad-frame', `Unknown frame encoding ${encoding}`);
  if (!Number.isSafeInteger(offset)) throw new HoldallError('bad-frame', 'The offset is too large');
  const payload = bytes.subarray(FRAME_HEADER_BYTES);
  return { stream: header.getUint32(4), offset, deflated: encoding === 1, payload };
}

/** The stream that a frame is for, read leniently so that a bad frame can be refused by name. */
export function streamOf(bytes: Uint8Array): number | undefined {
  if (bytes.length < FRAME_HEADER_BYTES) return undefined;
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(4);
}
