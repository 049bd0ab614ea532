import { createBLAKE3, type IHasher } from 'hash-wasm';

let hasher: Promise<IHasher> | undefined;

export async function hashBlock(bytes: Uint8Array): Promise<string> {
  hasher ??= createBLAKE3();
  return (await hasher).init().update(bytes).digest('hex');
}
