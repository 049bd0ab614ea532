import type { ServerMessage } from '#protocol/messages';
import type { Socket, SocketEvents } from '$lib/sync/platform';
import { SyncSession } from '../../../server/transport/socket/session';
import type { Tab } from './tab';
import type { World } from './world';

/** One direction of a socket. It keeps order, and like a WebSocket delivers only whole messages. */
class Pipe {
  /** The link is cut once this many more bytes have passed. */
  bytesUntilCut = Infinity;
  /** Nothing arrives before this time, and then all of it does. */
  stalledUntil = 0;
  #busyUntil = 0;
  readonly #queue: { at: number; bytes: number; arrive: () => void }[] = [];

  constructor(
    private readonly link: Link,
    private readonly world: World,
  ) {}

  carry(bytes: number, arrive: () => void) {
    const { scheduler } = this.world;
    const { bytesPerMs, latencyMs } = this.link.tab.device;
    this.#busyUntil = Math.max(this.#busyUntil, scheduler.now()) + bytes / bytesPerMs;
    if (this.#queue.push({ at: this.#busyUntil + latencyMs, bytes, arrive }) === 1) this.#await();
  }

  #await() {
    const { scheduler } = this.world;
    const wait = Math.max(this.#queue[0].at, this.stalledUntil) - scheduler.now();
    scheduler.after(Math.max(0, wait), () => {
      if (this.link.isCut) return;
      if (this.stalledUntil > scheduler.now()) return this.#await();
      const { bytes, arrive } = this.#queue.shift()!;
      if ((this.bytesUntilCut -= bytes) < 0) return this.link.cut();
      if (this.#queue.length > 0) this.#await();
      arrive();
    });
  }
}

/** A socket between a tab and a session of the server. */
export class Link implements Socket {
  readonly up: Pipe;
  readonly down: Pipe;
  isCut = false;
  #events?: SocketEvents;
  #session?: SyncSession;
  readonly #watch;

  constructor(
    private readonly world: World,
    readonly tab: Tab,
    events: SocketEvents,
  ) {
    this.up = new Pipe(this, world);
    this.down = new Pipe(this, world);
    this.#events = events;
    this.#watch = world.referee.watchSocket(tab.name);
    world.links.add(this);
    this.up.carry(0, () => this.#accept());
  }

  send(data: string | Uint8Array) {
    const { tampering, random } = this.world;
    const bytes = Buffer.from(data);
    if (typeof data !== 'string' && tampering.flips > 0) {
      tampering.flips--;
      bytes[random.below(bytes.length)] ^= 1 << random.below(8);
      this.#watch.seeFlippedBit();
    }
    this.up.carry(bytes.length, () => {
      if (!this.#session) return;
      if (typeof data !== 'string') return void this.#session.receiveFrame(bytes);
      this.#watch.seeRequest(JSON.parse(data));
      void this.#session.receiveText(bytes);
    });
  }

  /** The server hears of it only after what was sent before, which a stall may hold up for long. */
  close() {
    this.#events = undefined;
    this.up.carry(0, () => this.cut());
  }

  /** What is in flight is lost. Each end learns of it in its own time, or from the silence. */
  cut({ tabLearnsMs = this.#learningMs(), serverLearnsMs = this.#learningMs() } = {}) {
    if (this.isCut) return;
    this.isCut = true;
    this.tab.process.after(tabLearnsMs, () => this.#events?.onClose());
    this.world.scheduler.after(serverLearnsMs, () => this.endSession());
  }

  endSession() {
    this.#session?.close();
    this.#session = undefined;
    this.world.links.delete(this);
  }

  loseServer() {
    this.#session = undefined;
    this.cut();
  }

  #accept() {
    const { server, process } = this.world.host;
    if (!server || !this.tab.device.isOnline) return this.cut();
    const send = async (message: ServerMessage) => process.isAlive && this.#reply(message);
    this.#session = new SyncSession(server, { send, close: () => this.cut() } as never);
    this.down.carry(0, () => this.tab.process.deliver(() => this.#events?.onOpen()));
  }

  #reply(message: ServerMessage) {
    const { tampering } = this.world;
    this.#watch.seeReply(message);
    if (tampering.lostReplies > 0 && ['complete', 'applied', 'cancelled'].includes(message.type)) {
      tampering.lostReplies--;
      return this.cut();
    }
    const text = JSON.stringify(message);
    this.down.carry(text.length, () => {
      this.tab.process.deliver(() => this.#events?.onMessage(JSON.parse(text)));
    });
  }

  #learningMs() {
    return this.world.random.scale(1, 300);
  }
}
