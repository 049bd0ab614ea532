import { LRUCache } from 'lru-cache';
import type { Clock } from '#protocol/clock';
import { HoldallError } from '#protocol/errors';
import type { Fence, ServerMessage } from '#protocol/messages';
import type { Agent } from '../../agent/agent';
import type { CoreDeps } from '../../storage/core-deps';
import type { Uploads } from '../../uploads/uploads';
import type { Attachments } from '../../workspace/index/attachments';
import type { Operations } from './operations';

/** The other end of a sync socket. The simulation has one that is no socket. */
export interface Peer {
  /** Resolves once the message has left this process, or never will. */
  send(message: ServerMessage): Promise<void>;
  close(): void;
}

/** What all sync sessions share. */
export interface SyncDeps extends Pick<CoreDeps, 'settings' | 'extensions' | 'notices' | 'log'> {
  clock: Clock;
  uploads: Uploads;
  agent: Pick<Agent, 'conversations' | 'read' | 'appended' | 'attachmentsInUse'>;
  attachments: Attachments;
  operations: Operations;
  fences: Fences;
}

const MOST_DEVICES = 1000;

/** Turns away a tab that goes on sending after another has taken its device's lease (C6). */
export class Fences {
  readonly #epochs = new LRUCache<string, number>({ max: MOST_DEVICES });

  pass(fence: Fence | undefined): void {
    if (!fence) return;
    if (fence.epoch < (this.#epochs.get(fence.device) ?? 0)) {
      throw new HoldallError('superseded', 'Another tab sends for this device now');
    }

    this.#epochs.set(fence.device, fence.epoch);
  }
}
