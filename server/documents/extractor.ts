// A program of its own that parses untrusted files, one at a time, so that none can stall the server.
import { serialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { HoldallError, messageOf, toProblem } from '#protocol/errors';
import { NOUNS, type FromReader, type Job, type ToReader } from './jobs';
import type { Reader } from './reader';

/** Memory that a parser took is never given back, so a process that has grown is not kept. */
const MOST_IDLE_BYTES = 400e6;

const READERS: Record<Exclude<Job['format'], 'audio'>, () => Promise<{ reader: Reader }>> = {
  pdf: () => import('./pdf/read-pdf'),
  image: () => import('./image'),
  page: () => import('./web-page'),
  office: () => import('./office-reader'),
};

// On a thread, as a parser may never yield. A heap limit would miss what a zip bomb inflates.
const WATCHDOG = `
  const { megabytes, server } = require('node:worker_threads').workerData;
  for (;;) {
    Atomics.wait(megabytes, 0, 0);
    const limit = Atomics.load(megabytes, 0);
    if ((limit && process.memoryUsage.rss() > limit * 1e6) || process.ppid !== server) {
      process.kill(process.pid, 'SIGKILL');
    }
    Atomics.wait(megabytes, 0, limit, 25);
  }`;
const megabytes = new Int32Array(new SharedArrayBuffer(4));
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { megabytes, server: process.ppid } });

function limitMemory(bytes: number): void {
  Atomics.store(megabytes, 0, bytes / 1e6);
  Atomics.notify(megabytes, 0);
}

async function resultOf(job: Job, bytes: Buffer): Promise<string | Buffer> {
  if (job.want === 'rework') {
    return serialize(await (await import('./office/rework')).rework(bytes, job.rework));
  }
  if (job.want === 'compare') {
    return serialize((await import('./compare/compare')).compare(bytes, job));
  }
  if (job.want === 'page' || job.want === 'pdf') {
    return (await import('./drawing/draw')).draw(bytes, job);
  }
  if (job.want === 'sound') {
    return serialize(await (await import('./speech/sound-parts')).soundPartOf(bytes, job.from));
  }
  if (job.format === 'audio') throw new HoldallError('bad-request', 'A recording has no pages');
  const { reader } = await READERS[job.format]();
  if (job.want === 'markdown') return reader.markdown(bytes, job.extension);
  const { reduce } = await import('./image');
  if (job.want === 'picture') {
    const { number, longestSide, extension } = job;
    return reduce(await reader.picture(bytes, { number, longestSide, extension }), longestSide);
  }
  const { OCR_SIDE, recognize } = await import('./ocr/recognize');
  const wish = {
    number: job.page,
    longestSide: OCR_SIDE,
    extension: job.extension,
    isForOcr: true,
  };
  return recognize(await reader.picture(bytes, wish), job.languages);
}

async function answer(job: Job, bytes: Buffer): Promise<FromReader> {
  try {
    const result = await resultOf(job, bytes);
    const isSpent = process.memoryUsage.rss() > MOST_IDLE_BYTES;
    return { result: typeof result === 'string' ? Buffer.from(result) : result, isSpent };
  } catch (error) {
    if (error instanceof HoldallError) {
      return { problem: toProblem(error), isSpent: process.memoryUsage.rss() > MOST_IDLE_BYTES };
    }
    const message = `This ${NOUNS[job.format]} cannot be read: ${messageOf(error).split('\n')[0]}`;
    // A parser that has thrown may be left in any state.
    return { problem: { code: 'unreadable', message }, isSpent: true };
  }
}

let current: { job: Job; bytes: Buffer; filled: number } | undefined;

process.on('message', (message: ToReader) => {
  if ('job' in message) {
    limitMemory(message.memoryBytes);
    current = { job: message.job, bytes: Buffer.alloc(message.size), filled: 0 };
  } else if (current) {
    current.bytes.set(message.piece, current.filled);
    current.filled += message.piece.length;
  }
  if (!current || current.filled < current.bytes.length) return;
  void answer(current.job, current.bytes).then((reply) => {
    limitMemory(0);
    process.send?.(reply);
  });
  current = undefined;
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
if (!process.connected) process.kill(process.pid, 'SIGKILL');
