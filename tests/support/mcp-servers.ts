import { resolve } from 'node:path';

const node = (script: string, ...args: string[]) => ({
  command: process.execPath,
  args: [resolve(script), ...args],
});
const reference = (name: string) =>
  `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;

/** Entries for `mcp.json`: two of the protocol's reference servers, and one of our own. */
export const everything = (...args: string[]) => node(reference('everything'), ...args);
export const filesystem = (folder: string) => node(reference('filesystem'), folder);
export const awkward = (...args: string[]) => node('tests/support/mcp-server.js', ...args);
