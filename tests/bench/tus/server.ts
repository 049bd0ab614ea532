// A process of its own, as Holdall's server is. It tells its parent the port.
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { FileStore } from '@tus/file-store';
import { Server } from '@tus/server';

const FILES: Record<string, string | URL> = {
  '/': new URL('page.html', import.meta.url),
  '/tus.js': createRequire(import.meta.url).resolve('tus-js-client/dist/tus.min.js'),
};

const datastore = new FileStore({ directory: process.argv[2]! });
const tus = new Server({ path: '/files', datastore, relativeLocation: true });
const http = createServer({ requestTimeout: 0 }, (request, response) => {
  const file = FILES[request.url!];
  if (file) createReadStream(file).pipe(response);
  else void tus.handle(request, response);
});
http.listen(0, '127.0.0.1', () => process.send!((http.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
