// The scripted server poses as these programs in `npm test`. Here both must behave alike.
import { ContextOverflow, type ModelMessage } from '../../server/models/model';
import { offeredAt } from '../../server/models/offered';
import { RemoteModel } from '../../server/models/remote-model';
import { ScriptedModel } from '../support/model/server';
import { expect, test } from './fixtures';

const DEFAULT_SIZES = { Ollama: 4096, 'llama.cpp': 32_768 };
const listener = { signal: new AbortController().signal, onEvent: () => {} };

for (const kind of ['real', 'scripted']) {
  const contract = test.extend<{ remote: RemoteModel }>({
    remote: async ({ real, program }, use) => {
      const scripted = await ScriptedModel.start();
      Object.assign(scripted.traits, { posesAs: program, contextTokens: DEFAULT_SIZES[program] });
      const { name: model, baseUrl } = kind === 'real' ? real : scripted;
      const { apiKey } = scripted;
      await use(new RemoteModel({ provider: 'openai-compatible', model, baseUrl, apiKey }));
      await scripted.close();
    },
  });

  contract(`${kind}: it lists its model and tells its size`, async ({ remote, program }) => {
    await remote.prepare(listener);

    expect(remote.toldTokens).toBe(DEFAULT_SIZES[program]);
    expect(await offeredAt(remote.config)).toEqual([
      { id: program === 'Ollama' ? `${remote.name}:latest` : remote.name },
    ]);
  });

  // Holdall has not asked for the size here, so it must tell from the answer alone.
  contract(`${kind}: C4 a prompt over the default size is noticed`, async ({ remote, program }) => {
    const size = DEFAULT_SIZES[program];
    const text = `${'The tenant shall keep the premises in repair. '.repeat(size / 5)}Say OK.`;
    const messages: ModelMessage[] = [{ role: 'user', text }];

    const reply = remote.respond({ system: 'Be brief.', tools: [], messages }, listener);

    await expect(reply).rejects.toThrow(ContextOverflow);
    await expect(reply).rejects.toThrow(
      program === 'Ollama' ? /cut the prompt short/ : /exceeds the available context size/,
    );
    expect(remote.contextTokens).toBe(size);
  });
}
