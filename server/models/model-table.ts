// What is publicly known of hosted models. The table comes with its package, and is never fetched.
import type { TokenUse } from '#protocol/chat-events';
import type { ModelUpdate } from '#protocol/model';

interface ListedModel {
  contextTokens?: number;
  /** In dollars, for one request that is made now. Rates can depend on its size and on the hour. */
  priceOf: (usage: TokenUse) => number | undefined;
}

/** By the provider's address. With `byName`, as behind a gateway, by the model's name alone. */
export async function listedModel(
  { baseUrl, model }: Pick<ModelUpdate, 'baseUrl' | 'model'>,
  { byName = false } = {},
): Promise<ListedModel | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const options = byName ? {} : { providerApiUrl: baseUrl };
  const listed = calcPrice({}, model, options)?.model;
  const priceOf = ({ input, cached, cacheWritten = 0, output }: TokenUse): number | undefined => {
    const cache = { cache_read_tokens: cached, cache_write_tokens: cacheWritten };
    const usage = { input_tokens: input, output_tokens: output, ...cache };
    return calcPrice(usage, model, options)?.total_price;
  };
  return listed && { contextTokens: listed.context_window, priceOf };
}
