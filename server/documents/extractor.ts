// A program of its own, one for each document or picture, so that no file can stall the server.
import { createWriteStream, fstatSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import { messageOf } from '#protocol/errors';
import { INPUT_FD, OUTPUT_FD, type Format } from './formats';

interface Converter {
  convert: (bytes: Buffer, page?: number) => AsyncIterable<string | Buffer>;
}

const CONVERTERS: Record<Format, () => Promise<Converter>> = {
  pdf: () => import('./pdf'),
  docx: () => import('./docx'),
  xlsx: () => import('./xlsx'),
  image: () => import('./image'),
};

// On a thread, as a parser may never yield. A heap limit would miss what a zip bomb inflates.
const WATCHDOG = `
  const { memoryBytes, server } = require('node:worker_threads').workerData;
  setInterval(() => {
    if (process.memoryUsage.rss() > memoryBytes || process.ppid !== server) {
      process.kill(process.pid, 'SIGKILL');
    }
  }, 25);`;

/** From its start: the file's position is shared with the server and with earlier extractors. */
function readInput(): Buffer {
  const bytes = Buffer.alloc(fstatSync(INPUT_FD).size);
  return bytes.subarray(0, readSync(INPUT_FD, bytes, { position: 0 }));
}

const [format, memoryBytes, page] = process.argv.slice(2) as [Format, string, string];
const workerData = { memoryBytes: Number(memoryBytes), server: process.ppid };
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData }).unref();

try {
  const { convert } = await CONVERTERS[format]();
  const converted = convert(readInput(), Number(page));
  await pipeline(converted, createWriteStream('', { fd: OUTPUT_FD }));
  process.exit(0);
} catch (error) {
  process.stderr.write(`\n${messageOf(error).split('\n')[0]}`, () => process.exit(1));
}
