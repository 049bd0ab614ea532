// An MCP server on stdio whose tools misbehave on request. It lists one tool to a page.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const saying = (text) => ({ content: [{ type: 'text', text }] });

function create() {
  const server = new Server(
    { name: 'awkward', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  );
  let cancelled = 0;
  const tools = {
    pid: () => saying(String(process.pid)),
    cancelled: () => saying(String(cancelled)),
    fail: () => ({ ...saying('No such row'), isError: true }),
    flood: () => saying('row\n'.repeat(50_000)),
    die: () =>
      process.stderr.write('Out of cheese\n', () => process.exit(1)) && new Promise(() => {}),
    hang: ({ signal }) => new Promise(() => signal.addEventListener('abort', () => cancelled++)),
    ...(process.argv.includes('--more') && {
      large: () => ({
        content: [
          {
            type: 'resource',
            resource: { uri: 'file:///big.bin', blob: Buffer.alloc(9e6).toString('base64') },
          },
        ],
      }),
      data: () => ({ ...saying('Found 1 row'), structuredContent: { rows: [{ id: 7 }] } }),
      twice: () => ({ ...saying('{ "id": 7 }'), structuredContent: { id: 7 } }),
      freeze: () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
    }),
    async grow() {
      tools['new tool/ü'] = () => saying('Grown');
      await server.sendToolListChanged();
      return saying('Done');
    },
  };
  server.setRequestHandler('tools/list', ({ params }) => {
    const [names, at] = [Object.keys(tools), Number(params?.cursor ?? 0)];
    const nextCursor = at + 1 < names.length ? String(at + 1) : undefined;
    return { tools: [{ name: names[at], inputSchema: { type: 'object' } }], nextCursor };
  });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => tools[params.name](mcpReq));
  return server;
}

serveStdio(create, process.argv.includes('--modern') ? { legacy: 'reject' } : {});
