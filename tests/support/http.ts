import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { WebSocket, type ClientOptions } from 'ws';

type Options = https.RequestOptions & { body?: string | Uint8Array };

/** Unlike `fetch`, this sends any Host, adds no header and decodes nothing. */
export async function request(url: string, { body, ...options }: Options = {}) {
  const sent = (url.startsWith('https:') ? https : http).request(url, { agent: false, ...options });
  const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
  const bytes = await buffer(response);
  // A refusal can come before the body is out, and the rest would be written past the test's end.
  sent.destroy();
  const json = () => JSON.parse(bytes.toString());
  return { status: response.statusCode, headers: response.headers, bytes, json };
}

/** Resolves to the open sync socket, or to the status that refused it. */
export function dial(serverUrl: string, options: ClientOptions) {
  const socket = new WebSocket(`${serverUrl.replace('http', 'ws')}/api/sync`, options);
  return new Promise<{ status?: number; socket: WebSocket }>((resolve, reject) => {
    socket.on('error', reject);
    socket.on('open', () => resolve({ status: 101, socket }));
    socket.on('unexpected-response', (_, response) => {
      resolve({ status: response.resume().statusCode, socket });
    });
  });
}

export function bearer(token: string) {
  return { authorization: `Bearer ${token}` };
}

/** Trades a code for a device cookie, as the sign-in screen does. */
export async function redeem(serverUrl: string, code: string, options: Options = {}) {
  const body = JSON.stringify({ code });
  const response = await request(`${serverUrl}/api/session`, { ...options, method: 'POST', body });
  const setCookie = response.headers['set-cookie']?.[0] ?? '';
  return { ...response, setCookie, cookie: setCookie.split(';')[0]! };
}

export function codeOf(link: string) {
  return link.trim().split('#token=')[1]!;
}
