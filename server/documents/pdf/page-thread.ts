// A thread of the reader's process, with a PDFium of its own.
import { parentPort, type MessagePort } from 'node:worker_threads';
import type { Draft } from '../layout/tables';
import { Pages } from './pages';

export interface Share {
  bytes: Uint8Array;
  /** How many pages the threads have taken between them. */
  taken: Int32Array;
  port: MessagePort;
}

export type Drafted = [page: number, draft: Draft];

parentPort?.on('message', ({ bytes, taken, port }: Share) => {
  void Pages.using(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), (pages) => {
    for (let number; (number = Atomics.add(taken, 0, 1) + 1) <= pages.count;) {
      port.postMessage([number, pages.draftOf(number)] satisfies Drafted);
    }
  });
});
