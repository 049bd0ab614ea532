import { Timer } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { handlingOf, toProblem, type Problem } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import { isWithin } from '#protocol/paths';
import type { ChipRecord, UploadRecord } from '$lib/store/records';
import { backoffMs } from '../backoff';
import type { EngineDeps } from '../deps';
import { FrameWriter } from './frame-writer';
import { closedEarly } from './lost-files';
import type { Motion, UploadProgress } from './progress';
import { Settler } from './settler';
import type { Sources } from './sources';
import { BLOCKS_AHEAD, Transfer, type Ending, type TransferDeps } from './transfer';

/** Small files land in batches, so many must be under way. Cancelled ones may still be open. */
const MOST_TRANSFERS = LIMITS.openUploads - 16;
/** Large files at a time. A little room is left over, so that small ones never wait for them. */
const LARGE_TRANSFERS = 2.5;

interface Attempts extends Motion {
  failures: number;
  notBefore: number;
}

/** Decides which uploads this tab sends now, and what follows when an attempt ends. */
export class UploadQueue {
  readonly progressed = new Emitter();
  readonly #attempts = new Map<string, Attempts>();
  readonly #running = new Map<number, { upload: UploadRecord; transfer: Transfer }>();
  readonly #transferDeps: TransferDeps;
  readonly #settler: Settler;
  readonly #next: Timer;
  #lastStream = 0;

  constructor(
    private readonly deps: EngineDeps,
    sources: Sources,
  ) {
    const { connection, ledger, lease, platform } = deps;
    const frames = new FrameWriter(deps);
    this.#transferDeps = { connection, sources, frames, blockBytes: platform.blockBytes };
    this.#settler = new Settler(deps);
    this.#next = new Timer(platform.clock, () => this.review());
    for (const event of [connection.opened, connection.closed, ledger.changed, lease.changed]) {
      event.on(() => this.review());
    }
    connection.received.on((message) => {
      if ('stream' in message) this.#running.get(message.stream ?? -1)?.transfer.receive(message);
    });
  }

  get progress(): UploadProgress {
    return this.#attempts;
  }

  /** Stops what this tab should no longer send, and starts what it should. */
  review(): void {
    const { ledger } = this.deps;
    for (const [stream, { upload }] of this.#running) {
      if (!this.#isOursToSend(ledger.rows('uploads').get(upload.id))) this.#stop(stream);
    }
    for (const id of this.#attempts.keys()) {
      const upload = ledger.rows('uploads').get(id);
      if (!upload || upload.landed || upload.failure) this.#attempts.delete(id);
    }
    if (this.deps.connection.isOpen) this.#startWaiting();
  }

  stop(): void {
    this.#next.clear();
  }

  #startWaiting(): void {
    const { ledger, platform } = this.deps;
    const now = platform.clock.now();
    const perLargeFile = (BLOCKS_AHEAD + 1) * platform.blockBytes;
    const memoryFor = ({ size }: UploadRecord): number => Math.min(size, perLargeFile);
    let room = LARGE_TRANSFERS * perLargeFile;
    let soonest = Infinity;
    for (const { upload } of this.#running.values()) room -= memoryFor(upload);

    for (const upload of ledger.rows('uploads').values()) {
      if (this.#running.size >= MOST_TRANSFERS) break;
      if (memoryFor(upload) > room || !this.#isOursToSend(upload)) continue;
      const attempts = this.#attempts.get(upload.id);
      const chip = ledger.rows('chips').get(upload.chipId);
      if (!chip || attempts?.isActive || this.#awaitsFolder(chip)) continue;
      if (upload.isUnread) {
        const failure = toProblem(closedEarly(upload));
        this.#settler.settle(upload.id, { failure, wasEarly: true });
      } else if (attempts && attempts.notBefore > now) {
        soonest = Math.min(soonest, attempts.notBefore);
      } else {
        room -= memoryFor(upload);
        this.#start(upload, chip);
      }
    }
    if (soonest < Infinity) this.#next.set(soonest - now);
  }

  #isOursToSend(upload: UploadRecord | undefined): boolean {
    const { connection, ledger, lease, tabs } = this.deps;
    if (!upload || upload.landed || upload.failure || !connection.isOpen) return false;
    if (upload.isUnread && tabs.isAlive(upload.tabId)) return false;
    if (ledger.rows('chips').get(upload.chipId)?.held || this.#settler.has(upload.id)) return false;
    if (upload.copy === 'saved') return lease.isHeld;
    // No other tab could send a file that storage has refused, so its own tab needs no lease.
    if (upload.tabId === tabs.id) return lease.isHeld || upload.copy === 'unsaved';
    // The original went with its tab, but the server may have had all of it by then.
    return lease.isHeld && !tabs.isAlive(upload.tabId);
  }

  /** Its folder may get its name from a move that still waits, which must not find it taken. */
  #awaitsFolder({ place, into, order }: ChipRecord): boolean {
    if (place.in !== 'drawer') return false;
    return [...this.deps.ledger.rows('outbox').values()].some(
      ({ operation, state, order: queuedAt }) =>
        operation.type === 'move' &&
        state !== 'refused' &&
        queuedAt < order &&
        isWithin(into, operation.to),
    );
  }

  #start(upload: UploadRecord, chip: ChipRecord): void {
    const { id, name, size } = upload;
    const { files, update } = chip;
    const stream = ++this.#lastStream;
    const attempts = this.#attempts.get(id) ?? {
      offset: 0,
      failures: 0,
      notBefore: 0,
      isActive: true,
    };
    attempts.isActive = true;
    this.#attempts.set(id, attempts);
    const transfer = new Transfer(this.#transferDeps, {
      upload,
      start: {
        type: 'start',
        stream,
        id,
        name,
        size,
        into: chip.into,
        projectId: chip.projectId,
        folder:
          chip.kind === 'folder' ? { id: chip.id, name: chip.name, files, update } : undefined,
        isFolder: upload.isFolder || undefined,
        fence: this.deps.lease.fence,
      },
      likelyOffset: attempts.offset,
      distrustSource: attempts.failures > 0,
      onProgress: (offset) => {
        if (offset > attempts.offset) attempts.problem = undefined;
        attempts.offset = offset;
        this.progressed.emit();
      },
      onEnd: (ending) => this.#conclude(stream, upload, attempts, ending),
    });
    this.#running.set(stream, { upload, transfer });
    this.progressed.emit();
  }

  #stop(stream: number): void {
    const running = this.#running.get(stream);
    this.#running.delete(stream);
    running?.transfer.abandon();
    const attempts = this.#attempts.get(running?.upload.id ?? '');
    if (attempts) attempts.isActive = false;
    this.progressed.emit();
  }

  #conclude(stream: number, upload: UploadRecord, attempts: Attempts, ending: Ending): void {
    this.#stop(stream);
    if ('landed' in ending) {
      attempts.offset = upload.size;
      this.#settler.settle(upload.id, ending);
      // The ledger's change prompts this too, but too late to keep a stream of small files flowing.
      if (this.#running.size === MOST_TRANSFERS / 2) this.review();
      return;
    }
    const problem = toProblem(ending.error);
    const wasSaved = upload.copy === 'saved';
    // A saved copy is still there while its database cannot be read, as Safari's cannot after sleep.
    const willPass =
      handlingOf(problem.code) === 'retry' || (wasSaved && problem.code === 'storage-refused');
    if (willPass) return this.#retryLater(attempts, problem);
    const wasEarly = !wasSaved && problem.code === 'source-lost';
    this.#settler.settle(upload.id, { failure: problem, wasEarly });
  }

  #retryLater(attempts: Attempts, problem: Problem): void {
    const isRoutine = problem.code === 'superseded' || problem.code === 'block-missing';
    attempts.problem = isRoutine ? undefined : problem;
    attempts.notBefore = this.deps.platform.clock.now() + backoffMs(++attempts.failures);
    this.#next.set(0);
  }
}
