import { deflateRawSync } from 'node:zlib';
import { Emitter } from '#protocol/emitter';
import { freshMemory } from '$lib/sync/block-memory';
import { SyncEngine } from '$lib/sync/engine';
import type { Platform } from '$lib/sync/platform';
import type { ByteString } from './inodes';
import { Link } from './link';
import { Process } from './scheduler';
import { TabStore } from './storage';
import type { World } from './world';

export class Device {
  readonly tabs = new Set<Tab>();
  readonly latencyMs: number;
  readonly bytesPerMs: number;
  isOnline = true;
  /** The object store whose writes are over the quota. */
  fullFor?: 'chunks' | 'uploads' | 'everything';
  /** Whether a tab has died or storage has failed, which may leave blocks for the next sweep. */
  wasDisturbed = false;
  opened = 0;

  constructor(
    readonly name: string,
    { random }: World,
  ) {
    this.latencyMs = random.scale(1, 80);
    this.bytesPerMs = random.scale(32, 5000);
  }
}

/** A file on the user's device. */
export interface Original {
  content: ByteString;
  isGone?: boolean;
}

/** The shipped sync engine, in a browser that is made of the world's parts. */
export class Tab {
  readonly name: string;
  readonly process: Process;
  readonly store: TabStore;
  /** Set once the app has started. */
  engine?: SyncEngine;
  readonly #heard = new Emitter<unknown>();

  constructor(
    readonly world: World,
    readonly device: Device,
  ) {
    this.name = `${device.name}${++device.opened}`;
    this.process = new Process(world.scheduler);
    this.store = new TabStore(this);
    device.tabs.add(this);
    void SyncEngine.open(this.#platform()).then((engine) => {
      this.engine = engine;
      world.referee.watchTab(this);
      engine.startSending();
    });
  }

  /** The other tabs are told. */
  close() {
    this.engine?.stop();
    this.kill();
  }

  kill() {
    this.process.kill();
    this.store.disconnect();
    this.device.tabs.delete(this);
    this.device.wasDisturbed = true;
    for (const link of this.world.links) if (link.tab === this) link.close();
  }

  fileOf(original: Original, start = 0, end = Infinity): File {
    const content = original.content.slice(start, end);
    const read = () => {
      if (original.isGone) throw new DOMException('The file has changed', 'NotReadableError');
      return Uint8Array.from(Buffer.from(content, 'latin1')).buffer;
    };
    return {
      size: content.length,
      slice: (from: number, to: number) => this.fileOf(original, start + from, start + to),
      arrayBuffer: () => this.process.later(this.world.random.scale(0.1, 30), read),
    } as File;
  }

  #platform(): Platform {
    const { device, process, world } = this;
    const post = (message: unknown) => {
      for (const tab of device.tabs) {
        if (tab === this || !process.isAlive) continue;
        const copy = structuredClone(message);
        tab.process.after(1, () => tab.#heard.emit(copy));
      }
    };
    return {
      clock: process,
      store: this.store,
      channel: { post, received: this.#heard, close() {} },
      blockBytes: world.blockBytes,
      keepsSlices: false,
      // Whoever still looks at recycled bytes sends wrong ones.
      memory: { ...freshMemory, recycle: (bytes) => void bytes.fill(0) },
      openSocket: (events) => new Link(world, this, events),
      diagnose: () => process.later(5, () => (device.isOnline ? 'unreachable' : 'offline')),
      deflate: (bytes) => process.later(0.2, () => deflateRawSync(bytes, { level: 1 })),
    };
  }
}
