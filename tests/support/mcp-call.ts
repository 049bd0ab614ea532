import type { ServerProcess } from './server';

/** One call over `/mcp`, with no client around it. Gives the result's text. */
export async function callTool(server: ServerProcess, name: string, input: object) {
  const params = { name, arguments: input };
  const response = await server.fetch('/mcp', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  const [last = ''] = (await response.text()).match(/\{.*\}/g)!.slice(-1);
  return JSON.parse(last).result.content[0].text as string;
}
