import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { duration, interleave, timed, times, type Benchmark } from './report';

const IN_A_ROW = 10;
const MOST_TIMES = 3;

/** Back to back, so that nothing can be made ready in between, and over MCP, as a caller sees it. */
export const commands: Benchmark = async (scope, rounds) => {
  const server = await scope.server();
  async function sandboxedTrue() {
    const params = { name: 'ExecuteCommand', arguments: { command: 'true' } };
    const response = await server.fetch('/mcp', {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    const answer = await response.text();
    if (!answer.includes('Exit code: 0')) throw new Error(answer);
  }
  const bareNode = () => promisify(execFile)(process.execPath, ['-e', ''], { env: {} });
  const each = (work: () => Promise<unknown>) => async () => {
    const total = await timed(async () => {
      for (let count = 0; count < IN_A_ROW; count++) await work();
    });
    return total / IN_A_ROW;
  };

  const { sandbox } = await server.json<{ sandbox: { works: boolean } }>(
    'GET',
    '/api/tools/status',
  );
  if (!sandbox.works) throw new Error('This benchmark needs a working sandbox');
  await sandboxedTrue();
  const ms = await interleave(rounds, { command: each(sandboxedTrue), node: each(bareNode) });
  return [
    {
      work: 'A sandboxed `true`, against starting a bare Node',
      result: `${times(ms.command / ms.node)} (${duration(ms.command)} against ${duration(ms.node)})`,
      target: `≤ ${MOST_TIMES}×`,
      isMet: ms.command / ms.node <= MOST_TIMES,
    },
  ];
};
