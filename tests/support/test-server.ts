import { onTestFinished } from 'vitest';
import { ServerProcess, type ServerOptions } from './server';

/** The built server, for the length of the running Vitest test. */
export function testServer(options?: ServerOptions) {
  const server = new ServerProcess(options);
  onTestFinished(() => server.dispose());
  return server.start();
}
