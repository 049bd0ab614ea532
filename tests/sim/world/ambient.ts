// What the shipped code takes from its surroundings, and is not handed, must follow the seed too.
import 'fake-indexeddb/auto';
import { syncBuiltinESMExports } from 'node:module';
import zlib from 'node:zlib';
import { IDBFactory } from 'fake-indexeddb';
import { every } from '#protocol/clock';
import type { World } from './world';

type Stop = () => void;

/** Gives the function that puts everything back. */
export function takeOverAmbient({ scheduler, random, host }: World) {
  const storageMs = random.scale(0.02, 2);
  const asTimeout = (stop: Stop) => ({ stop, unref: () => asTimeout(stop) });
  const clear = (timeout?: { stop?: Stop }) => timeout?.stop?.();
  const restorers = [
    replace(globalThis, {
      indexedDB: new IDBFactory(),
      // IndexedDB runs on this one, and the server's few timers of its own on the others.
      setImmediate: (run: Stop) => scheduler.after(storageMs, run),
      setTimeout: (run: Stop, ms: number) => asTimeout(host.process.after(ms, run)),
      setInterval: (run: Stop, ms: number) => asTimeout(every(host.process, ms, run)),
      clearTimeout: clear,
      clearInterval: clear,
    }),
    replace(Date, { now: () => scheduler.now() }),
    replace(crypto, { getRandomValues: (bytes: Uint8Array) => random.fill(bytes) }),
    replace(zlib, {
      inflateRaw(bytes: Uint8Array, options: object, done: (error: unknown, b?: Buffer) => void) {
        const inflating = host.process.later(0.1, () => zlib.inflateRawSync(bytes, options));
        inflating.then((inflated) => done(null, inflated), done);
      },
    }),
  ];
  syncBuiltinESMExports();
  return () => {
    for (const restore of restorers) restore();
    syncBuiltinESMExports();
  };
}

function replace(target: object, members: Record<string, unknown>) {
  const originals = Object.keys(members).map((key) => [key, Reflect.get(target, key)]);
  Object.assign(target, members);
  return () => Object.assign(target, Object.fromEntries(originals));
}
