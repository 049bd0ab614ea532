import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#protocol/errors';
import type { Provider } from '#protocol/model';
import { TITLE_INSTRUCTIONS } from '../../../server/agent/conversations/title';
import { anthropic } from './anthropic';
import { chatCompletions } from './chat-completions';
import { gemini } from './gemini';
import { responses } from './responses';
import { check, checkPairing, Rejection } from './script';
import { selfDescription } from './self-description';
import type { Answer, Refusal, SeenMessage, SeenRequest, Step, Traits, WireFormat } from './script';

const FORMATS: Record<string, WireFormat | undefined> = {
  '/v1/messages': anthropic,
  '/v1/chat/completions': chatCompletions,
  '/v1/responses': responses,
  '/v1/models/scripted-model:streamGenerateContent?alt=sse': gemini,
};
const LONE_SURROGATE = /(?<!\\)\\ud[89a-f][\da-f]{2}/;
const TOKENS_PER_IMAGE = 1000;

/** A model server on loopback that answers from a script, and rejects what providers reject. */
export class ScriptedModel {
  readonly name = 'scripted-model';
  readonly apiKey = 'sk-scripted-0123456789abcdef';
  /** The requests that reached the script. */
  readonly requests: SeenRequest[] = [];
  /** Why each of the others was turned down. */
  readonly rejections: string[] = [];
  readonly traits: Traits = {
    contextTokens: Infinity,
    cutsPrompts: false,
    takesImages: true,
    reasoning: 'optional',
    adaptiveThinking: true,
    userAfterTool: true,
    cachesOnRequest: false,
    dialect: 'standard',
  };
  /** How many replies the client did not wait for. */
  hangUps = 0;
  /** Answers once the script has run out. */
  fallback: Step = ({ prompt }) => `You said: ${prompt}`;
  /** Requests for a chat's title come at no fixed time, so they are kept apart from the script. */
  readonly titleRequests: SeenRequest[] = [];
  /** Answers those. By default it refuses, and a chat stays named after its first message. */
  title: Step = { status: 403, message: 'No title is scripted' };

  readonly #steps: Step[] = [];
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  /** The environment that points a Holdall server here. */
  env(provider: Provider = 'anthropic'): Record<string, string> {
    return {
      HOLDALL_PROVIDER: provider,
      HOLDALL_MODEL: this.name,
      HOLDALL_BASE_URL: this.baseUrl,
      HOLDALL_API_KEY: this.apiKey,
    };
  }

  /** Each step answers one request. */
  script(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const format = FORMATS[incoming.url ?? ''];
    const refuse = ({ status, message, headers, body }: Refusal): void => {
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(JSON.stringify(body ?? (format ?? chatCompletions).error(status, message)));
    };
    let isForTitle = false;
    try {
      const { headers, url = '' } = incoming;
      const key =
        headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.slice(7);
      const wrongKey = { status: 401, message: `Incorrect API key provided: ${String(key)}` };
      if (!format) {
        const description = selfDescription(url, this.name, this.traits);
        if (key !== this.apiKey) return refuse(wrongKey);
        if (!description) return refuse({ status: 404, message: 'Not found' });
        return void response.end(JSON.stringify(description));
      }
      check(key === this.apiKey, wrongKey.message, 401);
      const json = await readText(incoming);
      isForTitle = json.includes(TITLE_INSTRUCTIONS);
      const request = this.#read(format, incoming, json);
      (isForTitle ? this.titleRequests : this.requests).push(request);
      const step = isForTitle ? this.title : (this.#steps.shift() ?? this.fallback);
      const reply = typeof step === 'function' ? await step(request) : step;
      const answer = typeof reply === 'string' ? { text: reply } : reply;
      if ('status' in answer) refuse(answer);
      else await this.#stream(format, answer, request, response);
    } catch (error) {
      if (!isForTitle) this.rejections.push(messageOf(error));
      refuse({
        status: error instanceof Rejection ? error.status : 400,
        message: messageOf(error),
      });
    }
  }

  #read(format: WireFormat, { url, headers }: IncomingMessage, json: string): SeenRequest {
    // JSON.stringify escapes a surrogate only where it stands alone.
    check(!LONE_SURROGATE.test(json), 'The request body is not valid JSON: lone surrogate');
    const body = JSON.parse(json) as Record<string, unknown>;
    const seen = format.read(body, headers, this.traits);
    const { system, messages } = seen;
    checkPairing(messages);

    const { contextTokens, posesAs, takesImages } = this.traits;
    const cutsPrompts = this.traits.cutsPrompts || posesAs === 'Ollama';
    const fixed = system + JSON.stringify(body.tools ?? '');
    while (cutsPrompts && messages.length > 1 && tokensOf(fixed, messages) > contextTokens) {
      messages.shift();
    }
    const whole = tokensOf(fixed, messages);
    const cutTo = this.traits.halvesPrompts ? contextTokens / 2 + 2 : contextTokens;
    const tokens = cutsPrompts && whole > contextTokens ? cutTo : whole;
    const images = messages.flatMap((message) => message.images ?? []);
    const everything = messages.map(({ text }) => text).join('\n');
    check(takesImages || images.length === 0, 'This model does not support image input');
    check(tokens <= contextTokens, format.tooLong(tokens, this.traits));

    const unanswered = messages.slice(messages.findLastIndex((m) => m.role === 'assistant') + 1);
    return {
      ...seen,
      prompt: messages.findLast(({ role }) => role === 'user')?.text ?? '',
      results: unanswered.filter(({ role }) => role === 'tool').map(({ text }) => text),
      images,
      everything,
      tokens,
      path: url ?? '',
      headers,
      body,
    };
  }

  async #stream(
    format: WireFormat,
    answer: Answer,
    request: SeenRequest,
    response: ServerResponse,
  ): Promise<void> {
    const send = (events: (object | string)[]): Promise<unknown> =>
      new Promise((resolve) => response.write(events.map(serverSentEvent).join(''), resolve));
    const [opening, closing] = format.write(answer, request, this.traits);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.on('close', () => (this.hangUps += Number(!response.writableEnded)));
    await send(opening);
    await answer.hold;
    const pieces = opening.filter((event) => JSON.stringify(event).includes(answer.text ?? ''));
    while (answer.endless && !response.destroyed) {
      const empty = JSON.stringify(pieces).replaceAll(answer.text ?? '', '');
      response.write(': keep-alive\n\n');
      await send(answer.endless === 'text' ? Array(200).fill(pieces).flat() : JSON.parse(empty));
      await sleep(answer.endless === 'text' ? 0 : 50);
    }
    if (answer.fault === 'cut') return void response.destroy();
    if (answer.fault === 'overloaded') await send([format.error(529, 'Overloaded')]);
    if (!answer.fault) await send(closing);
    response.end();
  }
}

function tokensOf(fixed: string, messages: SeenMessage[]): number {
  const characters = fixed.length + messages.map(({ text }) => text).join('\n').length;
  const images = messages.flatMap((message) => message.images ?? []);
  return Math.ceil(characters / 4) + images.length * TOKENS_PER_IMAGE;
}

function serverSentEvent(event: object | string): string {
  if (typeof event === 'string') return `data: ${event}\n\n`;
  const name = 'type' in event ? `event: ${String(event.type)}\n` : '';
  return `${name}data: ${JSON.stringify(event)}\n\n`;
}

/** For an answer's `hold`, or for a step to await: the test decides when the model goes on. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
