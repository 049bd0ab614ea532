import { defaultApiOf, MODEL_PRESETS } from '#protocol/model';
import type { ModelConnection, ModelPreset, ModelUpdate, OpenAiApi } from '#protocol/model';
import { newId } from '#protocol/schema';
import { api } from '$lib/session/api';
import { faultsIn, readFields, type Faults, type TypedFields } from './typed-fields';
import { testModel, verdictOfError, type Verdict } from './verdict';

type Task = 'list' | 'save';

/**
 * A connection as it is being typed. Nothing reaches a provider before a button is pressed.
 * Testing and saving are one step, so no key is tested and then lost, or refused and then trusted.
 */
export class ModelForm {
  readonly id: string;
  preset: ModelPreset;
  typed: TypedFields;
  faults = $state.raw<Faults>({});
  offered = $state.raw<string[]>([]);
  running = $state<Task>();
  verdict = $state.raw<Verdict>();
  hasFailedTest = $state(false);
  #api: OpenAiApi | undefined;
  #cancelling = new AbortController();

  constructor(
    readonly stored: ModelConnection | undefined,
    private readonly isFirst: () => boolean,
    private readonly onSaved: (verdict: Verdict) => void,
  ) {
    this.id = stored?.id ?? newId();
    this.preset = $state.raw(presetOf(stored));
    this.typed = $state(fieldsOf(stored ?? this.preset));
    this.#api = $state(stored?.api);
  }

  get baseUrl(): string {
    return readFields(this.typed).baseUrl;
  }

  get api(): OpenAiApi {
    return this.#api ?? defaultApiOf(this);
  }

  set api(api: OpenAiApi) {
    this.#api = api;
  }

  choose(preset: ModelPreset): void {
    const stored = preset === presetOf(this.stored) ? this.stored : undefined;
    this.preset = preset;
    this.typed = fieldsOf(stored ?? preset);
    this.#api = stored?.api;
    this.offered = [];
    this.clearFindings();
  }

  clearFindings(): void {
    this.faults = {};
    this.verdict = undefined;
    this.hasFailedTest = false;
  }

  list(): Promise<void> {
    return this.#run('list', faultsIn({ ...this.typed, model: 'any' }), async (body, signal) => {
      this.offered = await api<string[]>(`/api/model/list?connection=${this.id}`, { body, signal });
      const [first] = this.offered;
      this.typed.model ||= first ?? '';
      this.verdict = first
        ? { tone: 'accent', text: `Found ${this.offered.length}. Pick one in the Model field.` }
        : { tone: 'warning', text: 'This server offers no models yet.' };
    });
  }

  testAndSave(): Promise<void> {
    return this.#run('save', faultsIn(this.typed), async (update, signal) => {
      const { tone, text } = await testModel(update, this.id, signal).catch((error: unknown) => {
        this.hasFailedTest = !signal.aborted;
        throw error;
      });
      await this.#store(update, { tone, text: `Saved. ${text}` });
    });
  }

  /** Gives up the test or the listing, and keeps what was typed. */
  cancel(): void {
    this.#cancelling.abort();
  }

  /** For a server that is switched off just now. */
  saveAnyway(): Promise<void> {
    return this.#run('save', faultsIn(this.typed), (update) =>
      this.#store(update, {
        tone: 'warning',
        text: `${update.model} is kept, but did not answer.`,
      }),
    );
  }

  async #store(body: ModelUpdate, verdict: Verdict): Promise<void> {
    await api(this.isFirst() ? '/api/model' : `/api/models/${this.id}`, { method: 'PUT', body });
    this.onSaved(verdict);
  }

  async #run(
    task: Task,
    faults: Faults,
    work: (update: ModelUpdate, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    if (this.running) return;
    this.clearFindings();
    this.faults = faults;
    if (Object.keys(faults).length > 0) return;
    this.running = task;
    const update = { ...readFields(this.typed), provider: this.preset.provider, api: this.#api };
    const { signal } = (this.#cancelling = new AbortController());
    await work(update, signal).catch((error: unknown) => {
      if (!signal.aborted) this.verdict = verdictOfError(error);
    });
    this.running = undefined;
  }
}

/** The key starts empty: one that was typed for a provider must not go to another. */
function fieldsOf({ baseUrl, model, contextTokens, waitSeconds }: ModelUpdate): TypedFields {
  const numbers = { contextTokens: `${contextTokens ?? ''}`, waitSeconds: `${waitSeconds ?? ''}` };
  return { baseUrl, model, apiKey: '', ...numbers };
}

/** The preset with this address, or else the provider's most general one, which is listed last. */
function presetOf(stored: ModelConnection | undefined): ModelPreset {
  const ofProvider = MODEL_PRESETS.filter(({ provider }) => provider === stored?.provider);
  const exact = ofProvider.find(({ baseUrl }) => baseUrl === stored?.baseUrl);
  return exact ?? ofProvider.at(-1) ?? MODEL_PRESETS[0]!;
}
