import { hasCode } from '#protocol/errors';
import { USER } from '../../workspace/authors';
import type { SyncDeps } from './peer';

/** Moves to the trash what cancelled uploads and dropped folders have created (U10). */
export async function takeBack({ uploads, agent, trash }: SyncDeps, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  for (const { path, version } of await uploads.createdBy(ids, agent.attachmentsInUse())) {
    await trash.put(path, USER, 'deleted', version).catch((error: unknown) => {
      // A cancel is repeated until it succeeds, so only a failure that may pass should fail it.
      if (hasCode(error, 'disk-full', 'io-failed', 'internal')) throw error;
    });
  }
}
