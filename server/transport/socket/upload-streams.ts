import { HoldallError, toProblem } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import type { SyncMessage } from '#protocol/messages';
import type { Attempt } from '../../uploads/attempt';
import type { Uploads } from '../../uploads/uploads';
import type { Peer } from './peer';

/** The uploads that are open on one socket, by the numbers that its client gave them. */
export class UploadStreams {
  readonly #attempts = new Map<number, Attempt>();

  constructor(
    private readonly uploads: Uploads,
    private readonly peer: Peer,
  ) {}

  start({ stream, hash, ...request }: SyncMessage<'start'>): Promise<void> {
    if (this.#attempts.has(stream)) {
      throw new HoldallError('bad-message', `Stream ${stream} is open already`);
    }
    if (this.#attempts.size >= LIMITS.openUploads) {
      const message = `At most ${LIMITS.openUploads} uploads can be open on one socket`;
      throw new HoldallError('too-many-uploads', message);
    }
    const end = (message: SyncMessage<'complete' | 'error'>): void => {
      if (this.#attempts.get(stream) !== attempt) return;
      this.#attempts.delete(stream);
      void this.peer.send(message);
    };
    const attempt = this.uploads.attempt(request, {
      onProgress: (offset) => void this.peer.send({ type: 'progress', stream, offset }),
      onComplete: (landed) => end({ type: 'complete', stream, ...landed }),
      onError: (error) => end({ type: 'error', stream, ...toProblem(error) }),
    });
    this.#attempts.set(stream, attempt);
    const begun = attempt.begin();
    if (hash && request.size > 0) attempt.announce(0, hash);
    return begun;
  }

  announce({ stream, index, hash }: SyncMessage<'block'>): void {
    this.at(stream).announce(index, hash);
    void this.peer.send({ type: 'have', stream, index, present: this.uploads.hasBlock(hash) });
  }

  at(stream: number): Attempt {
    const attempt = this.#attempts.get(stream);
    if (attempt) return attempt;
    throw new HoldallError('unknown-upload', `No upload is open as stream ${stream}`);
  }

  /** Ends a stream without a word, keeping what has arrived. */
  drop(stream: number): void {
    void this.#attempts.get(stream)?.stop();
    this.#attempts.delete(stream);
  }

  close(): void {
    for (const stream of this.#attempts.keys()) this.drop(stream);
  }
}
