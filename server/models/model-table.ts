// What is publicly known of hosted models. The table comes with its package, and is never fetched.
import type { ModelInfo } from '@pydantic/genai-prices';
import type { ModelUpdate } from '#protocol/model';

/** By the provider's address. With `byName`, as behind a gateway, by the model's name alone. */
export async function listedModel(
  { baseUrl, model }: Pick<ModelUpdate, 'baseUrl' | 'model'>,
  { byName = false } = {},
): Promise<ModelInfo | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  return calcPrice({}, model, byName ? {} : { providerApiUrl: baseUrl })?.model;
}
