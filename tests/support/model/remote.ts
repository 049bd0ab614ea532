import type { ModelEvent, ModelMessage, ToolDefinition } from '../../../server/models/model';
import { RemoteModel } from '../../../server/models/remote-model';
import type { Wire } from '../../../server/models/wires';
import { testModel } from './test-model';

const TOOLS: ToolDefinition[] = [
  { name: 'ReadFile', description: 'Reads', parameters: { type: 'object' } },
];
export const HELLO: ModelMessage = { role: 'user', text: 'Hello' };

/** The product's model client, connected to a scripted server. */
export async function setUp(wire: Wire, overrides = {}) {
  const server = await testModel();
  const { name, baseUrl, apiKey } = server;
  // OpenAI's SDK asks for reasoning by the model's name.
  const model = wire === 'responses' ? 'gpt-5' : name;
  const config = { provider: 'openai', model, baseUrl, apiKey, ...overrides } as const;
  const events: ModelEvent[] = [];
  const open = () => new RemoteModel(config, { wire, pausesMs: [0, 0] });
  const remote = open();
  const ask = (messages = [HELLO], { by = remote, system = 'Be brief.', tools = TOOLS } = {}) =>
    by.respond(
      // As from the database.
      { system, tools, messages: JSON.parse(JSON.stringify(messages)) as ModelMessage[] },
      { signal: new AbortController().signal, onEvent: (event) => events.push(event) },
    );
  return { server, remote, open, ask, events };
}
