import type { Clock } from '#protocol/clock';
import type { ServerMessage } from '#protocol/messages';
import type { Agent } from '../../agent/agent';
import type { CoreDeps } from '../../storage/core-deps';
import type { Uploads } from '../../uploads/uploads';
import type { Attachments } from '../../workspace/index/attachments';
import type { Fences } from './fences';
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
