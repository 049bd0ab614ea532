import type { Caller } from '#protocol/access';
import { every } from '#protocol/clock';
import type { Unsubscribe } from '#protocol/emitter';
import { HoldallError, toProblem } from '#protocol/errors';
import { decodeFrame, streamOf } from '#protocol/frames';
import { KiB, LIMITS } from '#protocol/limits';
import {
  HEARTBEAT_MS,
  parseClientMessage,
  parseJson,
  Subject,
  SYNC_VERSION,
  type ClientMessage,
  type SyncMessage,
} from '#protocol/messages';
import { explain } from '../../storage/disk';
import { ChatFeed } from './chat-feed';
import type { Peer, SyncDeps } from './peer';
import { UploadStreams } from './upload-streams';

/** Small frames that arrive together share one `taken`. */
const REPORT_BYTES = 64 * KiB;

const decoder = new TextDecoder();

/** One client's side of the sync protocol. Bad input gets an error, and the session goes on. */
export class SyncSession {
  readonly #streams: UploadStreams;
  readonly #subscriptions: Unsubscribe[] = [];
  #feed?: ChatFeed;
  #takenBytes = 0;
  #reportedBytes = 0;
  #openFrames = 0;

  constructor(
    private readonly deps: SyncDeps,
    private readonly peer: Peer,
    private readonly caller?: Caller,
  ) {
    this.#streams = new UploadStreams(deps.uploads, peer);
  }

  /** Messages take effect in the order given. Each resolves once dealt with, and never rejects. */
  async receiveText(bytes: Uint8Array): Promise<void> {
    let json: unknown;
    try {
      json = parseJson(decoder.decode(bytes));
      if (bytes.length > LIMITS.messageBytes) {
        throw new HoldallError(
          'too-large',
          `A message can be at most ${LIMITS.messageBytes} bytes`,
        );
      }
      await this.#dispatch(parseClientMessage(json));
    } catch (error) {
      this.#refuse(error, Subject.parse(json));
    }
  }

  async receiveFrame(bytes: Uint8Array): Promise<void> {
    this.#openFrames++;
    try {
      const frame = decodeFrame(bytes);
      await this.#streams.at(frame.stream).write(frame);
    } catch (error) {
      this.#refuse(error, { stream: streamOf(bytes) });
    }
    this.#takenBytes += bytes.length;
    if (--this.#openFrames > 0 && this.#takenBytes - this.#reportedBytes < REPORT_BYTES) return;
    this.#reportedBytes = this.#takenBytes;
    void this.peer.send({ type: 'taken', bytes: this.#takenBytes });
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#feed?.close();
    this.#streams.close();
  }

  #dispatch(message: ClientMessage): Promise<void> | void {
    if (message.type === 'hello') return this.#greet(message);
    if (!this.#feed) throw new HoldallError('bad-message', 'The first message must be "hello"');
    if ('fence' in message) this.deps.fences.pass(message.fence);
    switch (message.type) {
      case 'start':
        return this.#streams.start(message);
      case 'block':
        return this.#streams.announce(message);
      case 'copy':
        return this.#streams.at(message.stream).copy(message.index);
      case 'end':
        return this.#streams.at(message.stream).end();
      case 'cancel':
        return this.#cancel(message);
      case 'locate':
        return this.deps.attachments
          .resolveAll(message.refs)
          .then((found) => void this.peer.send({ type: 'located', id: message.id, found }));
      case 'apply':
        return this.deps.operations
          .apply(message.id, message.operation, this.caller)
          .then((outcome) => void this.peer.send({ type: 'applied', id: message.id, outcome }));
      case 'follow':
        return this.#feed.follow(message.conversationId, message.after);
      case 'unfollow':
        return this.#feed.unfollow(message.conversationId);
      case 'list-older':
        return this.#feed.sendOlder(message.before);
      case 'look-up':
        return this.#feed.lookUp(message.ids);
      case 'read':
        return this.deps.agent.conversations.markRead(message.conversationId, message.seq);
    }
  }

  async #cancel({ ids, takeBack }: SyncMessage<'cancel'>): Promise<void> {
    const { uploads, agent } = this.deps;
    await uploads.cancel(ids);
    if (takeBack?.length) await uploads.takeBack(takeBack, () => agent.attachmentsInUse());
    void this.peer.send({ type: 'cancelled', ids });
  }

  #greet({ version, listSince }: SyncMessage<'hello'>): void {
    const { deps, peer } = this;
    if (version < 1 || version > SYNC_VERSION) {
      const message = `This server speaks sync version ${SYNC_VERSION}, not ${version}`;
      throw new HoldallError('unsupported-version', message);
    }
    if (this.#feed) throw new HoldallError('bad-message', '"hello" can be said only once');
    const sendPolicy = (): void =>
      void peer.send({ type: 'policy', allowedExtensions: deps.extensions().list });
    void peer.send({ type: 'welcome', version });
    sendPolicy();
    this.#feed = new ChatFeed(deps, peer, listSince);
    this.#subscriptions.push(
      every(deps.clock, HEARTBEAT_MS, () => void peer.send({ type: 'heartbeat' })),
      deps.settings.changed.on(sendPolicy),
      deps.notices.on((notice) => void peer.send({ type: 'notice', notice })),
    );
  }

  #refuse(thrown: unknown, subject: Subject): void {
    const error = explain(thrown);
    if (error.status === 500) this.deps.log.error({ err: thrown }, 'A sync message failed');
    if (subject.stream !== undefined) this.#streams.drop(subject.stream);
    void this.peer.send({ type: 'error', ...toProblem(error), ...subject });
  }
}
