// What servers answer beside their chat API. tests/models holds Ollama and llama.cpp to the same.
import type { Traits } from './script';

export function selfDescription(url: string, name: string, traits: Traits): object | undefined {
  const { posesAs, contextTokens: size } = traits;
  const [path] = url.split('?');
  if (url === '/v1/models?pageSize=1000') {
    const model = (id: string, method: string) => ({
      name: `models/${id}`,
      inputTokenLimit: size,
      supportedGenerationMethods: [method],
    });
    return { models: [model(name, 'generateContent'), model('embedder', 'embedContent')] };
  }
  if (path === '/v1/models') {
    const openRouter = { context_length: size, top_provider: { max_completion_tokens: null } };
    const sizes = { vLLM: { max_model_len: size }, Anthropic: { max_input_tokens: size } };
    const more = { ...sizes, OpenRouter: openRouter }[posesAs as 'vLLM'];
    return { data: [{ id: posesAs === 'Ollama' ? `${name}:latest` : name, ...more }] };
  }
  if (posesAs === 'Ollama' && path === '/api/generate') return { done: true, done_reason: 'load' };
  if (posesAs === 'Ollama' && path === '/api/ps') {
    return { models: [{ name: `${name}:latest`, context_length: size }] };
  }
  if (posesAs === 'llama.cpp' && path === '/props') {
    return { default_generation_settings: { n_ctx: size } };
  }
  if (posesAs !== 'LM Studio') return undefined;
  if (path !== '/api/v0/models') return { error: 'Unexpected endpoint or method.' };
  const sizes = { max_context_length: 131_072, loaded_context_length: size };
  return { data: [{ id: name, state: 'loaded', ...sizes }] };
}
