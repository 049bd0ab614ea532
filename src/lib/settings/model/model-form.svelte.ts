import { messageOf } from '#protocol/errors';
import {
  MODEL_PRESETS,
  type ConnectionTest,
  type ModelChoice,
  type ModelEndpoint,
  type ModelPreset,
  type ModelUpdate,
} from '#protocol/model';
import { api } from '$lib/session/api';

export type ModelTask = 'list' | 'test' | 'save' | 'disconnect';

export interface Verdict {
  tone: 'accent' | 'warning' | 'danger';
  text: string;
}

/** The model as it is being typed. Nothing reaches a provider before a button is pressed. */
export class ModelForm {
  preset: ModelPreset;
  baseUrl = $state('');
  model = $state('');
  apiKey = $state('');
  contextTokens = $state('');
  offered = $state.raw<string[]>([]);
  running = $state<ModelTask>();
  verdict = $state.raw<Verdict>();

  constructor(private readonly stored: () => ModelChoice | undefined) {
    this.preset = $state.raw(presetOf(stored()));
    this.choose(this.preset);
  }

  /** The server drops a stored key when the base URL changes (S1). */
  get keepsStoredKey(): boolean {
    const stored = this.stored();
    return Boolean(stored?.hasKey) && stored?.baseUrl === this.baseUrl.trim();
  }

  choose(preset: ModelPreset): void {
    const stored = preset === presetOf(this.stored()) ? this.stored() : undefined;
    this.preset = preset;
    this.baseUrl = (stored ?? preset).baseUrl;
    this.model = (stored ?? preset).model;
    this.contextTokens = String(stored?.contextTokens ?? '');
    // A key typed for one provider must not go to another.
    this.apiKey = '';
    this.offered = [];
    this.verdict = undefined;
  }

  list(): Promise<void> {
    return this.#run('list', async () => {
      this.offered = await api<string[]>('/api/model/list', { body: this.#endpoint() });
      const [first] = this.offered;
      if (!first) return { tone: 'warning', text: 'This server offers no models yet.' };
      this.model ||= first;
      return { tone: 'accent', text: `Found ${this.offered.length}. Pick one in the Model field.` };
    });
  }

  test(): Promise<void> {
    return this.#run('test', async () => {
      const result = await api<ConnectionTest>('/api/model/test', { body: this.#update() });
      const answered = `The model answered in ${(result.milliseconds / 1000).toFixed(1)} s`;
      return result.callsTools
        ? { tone: 'accent', text: `${answered} and can use tools.` }
        : { tone: 'warning', text: `${answered} but called no tool, so it cannot work on files.` };
    });
  }

  save(): Promise<void> {
    return this.#run('save', async () => {
      await api('/api/model', { method: 'PUT', body: this.#update() });
      this.apiKey = '';
      return { tone: 'accent', text: `Saved. New messages go to ${this.model.trim()}.` };
    });
  }

  disconnect(): Promise<void> {
    return this.#run('disconnect', async () => {
      await api('/api/model', { method: 'DELETE' });
      return { tone: 'accent', text: 'The server has forgotten the model and its key.' };
    });
  }

  #endpoint(): ModelEndpoint {
    const { provider } = this.preset;
    return { provider, baseUrl: this.baseUrl.trim(), apiKey: this.apiKey.trim() || undefined };
  }

  #update(): ModelUpdate {
    const contextTokens = this.contextTokens ? Number(this.contextTokens) : undefined;
    return { ...this.#endpoint(), model: this.model, contextTokens };
  }

  async #run(task: ModelTask, work: () => Promise<Verdict>): Promise<void> {
    this.running = task;
    this.verdict = undefined;
    this.verdict = await work().catch((error): Verdict => ({
      tone: 'danger',
      text: messageOf(error),
    }));
    this.running = undefined;
  }
}

/** The preset with this address, or else the provider's most general one, which is listed last. */
function presetOf(choice: ModelChoice | undefined): ModelPreset {
  const ofProvider = MODEL_PRESETS.filter(({ provider }) => provider === choice?.provider);
  const exact = ofProvider.find(({ baseUrl }) => baseUrl === choice?.baseUrl);
  return exact ?? ofProvider.at(-1) ?? MODEL_PRESETS[0]!;
}
