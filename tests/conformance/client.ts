// Holdall's MCP client as the conformance suite wants it: a program that is given a server's address.
import { Connection } from '../../server/tools/mcp/connection';
import { configOf } from '../../server/tools/mcp/server-file';

const config = configOf({ url: process.argv.at(-1) });
const connection = new Connection('suite', config, { host: undefined, folder: '' }, () => {});
await connection.start();
if (connection.state !== 'ready') throw new Error(connection.lastError);
const call = { runId: 'run', callId: 'call', signal: new AbortController().signal };
for (const { name } of connection.tools) await connection.call(name, { a: 2, b: 3 }, call);
await connection.close();
