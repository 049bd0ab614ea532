import type { ServerProcess } from './server';

interface Called {
  result: { isError?: boolean; content: { type: string; text?: string }[] };
}

/** Calls ReadFile on a running server, over MCP. */
export function readFileAt(server: ServerProcess, input: object) {
  return callToolAt(server, 'ReadFile', input);
}

export async function callToolAt(server: ServerProcess, name: string, input: object) {
  const params = { name, arguments: input };
  const response = await server.fetch('/mcp', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  const body = await response.text();
  const { result } = JSON.parse(/^(?:data: )?(\{.*"result".*)$/m.exec(body)?.[1] ?? body) as Called;
  const text = result.content.flatMap((part) => part.text ?? []).join('\n');
  return { text, isError: result.isError === true };
}
