// Three quarters of a read is PDFium's own time, a page at a time, so a second thread takes pages too.
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MessageChannel, Worker } from 'node:worker_threads';
import { programPath } from '../../storage/programs';
import type { Draft } from '../layout/tables';
import type { Drafted, Share } from './page-thread';
import type { Pages } from './pages';

const FEWEST_SHARED_PAGES = 4;
/** The thread needs copies of its own, within the same limit on memory. */
const MOST_SHARED_BYTES = 32e6;

let thread: Worker | undefined;

/** Each thread takes the next page that is free, so neither waits for the other to start. */
export async function* draftsInOrder(pages: Pages, bytes: Buffer): AsyncGenerator<Draft> {
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const { port1: inbox, port2: port } = new MessageChannel();
  const drafts = new Map<number, Draft>();
  inbox.on('message', ([number, draft]: Drafted) => drafts.set(number, draft));
  let isAlone = false;
  const closed = once(inbox, 'close').then(() => (isAlone = true));
  if (pages.count >= FEWEST_SHARED_PAGES && bytes.length <= MOST_SHARED_BYTES) {
    share({ bytes, taken, port });
  }
  try {
    for (let due = 1; due <= pages.count; due++) {
      while (!drafts.has(due)) {
        const number = Atomics.add(taken, 0, 1) + 1;
        if (number <= pages.count) {
          drafts.set(number, pages.draftOf(number));
          await nextTurn();
        } else if (isAlone) {
          // The thread has died with this page. If the page is the cause, that shows here.
          drafts.set(due, pages.draftOf(due));
        } else await Promise.race([once(inbox, 'message'), closed]);
      }
      yield drafts.get(due)!;
      drafts.delete(due);
    }
  } finally {
    inbox.close();
  }
}

function share(work: Share): void {
  thread ??= new Worker(programPath('page-thread')).on('error', () => (thread = undefined));
  thread.unref();
  thread.postMessage(work, [work.port]);
}
