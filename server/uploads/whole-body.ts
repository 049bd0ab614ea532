import { MiB } from '#protocol/limits';
import type { Landed } from '#protocol/messages';
import { newId } from '#protocol/schema';
import type { Hashed } from '../workspace/index/hash-index';
import type { UploadDeps } from './deps';
import type { Naming } from './destination';
import { land } from './landing';

export interface WholeBody extends Naming {
  /** Where the sender has stated it. */
  size?: number;
  /** Absent for a folder. */
  content?: AsyncIterable<Uint8Array>;
}

/** Takes an upload that cannot be resumed, such as an HTTP body. It lands whole or leaves nothing. */
export function receiveWhole(deps: UploadDeps, body: WholeBody): Promise<Landed> {
  const { serial, destinations, committer, staging, records } = deps;
  const id = newId();
  return serial.run([id], async () => {
    destinations.check(body);
    try {
      const content = body.content && (await stage(deps, id, body.content, body.size));
      return await land(deps, { ...body, id, size: content?.size ?? 0 }, content);
    } finally {
      await committer.settle(id);
      await staging.remove(id);
      records.forget(id);
    }
  });
}

async function stage(
  { space, staging, workspace }: UploadDeps,
  id: string,
  content: AsyncIterable<Uint8Array>,
  size?: number,
): Promise<Hashed> {
  const claim = await space.claim(size ?? 0);
  try {
    const file = await staging.create(id);
    try {
      for await (const bytes of gathered(content)) {
        if (size === undefined) (await space.claim(bytes.length)).release();
        workspace.catalogue.rush.prolong();
        await file.append(bytes);
        claim.release(bytes.length);
      }
      await file.sync();
      return file.finish();
    } finally {
      await file.close();
    }
  } finally {
    claim.release();
  }
}

/** A socket yields 64 KiB at a time, and a write costs nearly as much whatever its size. */
async function* gathered(content: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of content) {
    chunks.push(chunk);
    length += chunk.length;
    if (length < MiB) continue;
    yield Buffer.concat(chunks.splice(0));
    length = 0;
  }
  if (length > 0) yield Buffer.concat(chunks);
}
