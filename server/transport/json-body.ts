import type { Context } from 'hono';
import type * as z from 'zod/mini';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { LIMITS } from '#protocol/limits';
import { parse } from '#protocol/schema';

/** Reads a JSON body in bounded memory and checks it. An empty body counts as `{}`. */
export async function jsonBody<T>(
  c: Context,
  schema: z.core.$ZodType<T>,
  maxBytes: number = LIMITS.messageBytes,
): Promise<T> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  // Cancelling the stream would close the connection before the refusal is sent.
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    length += (chunk as Uint8Array).length;
    if (length > maxBytes) {
      throw new HoldallError('too-large', `The body is over the limit of ${formatBytes(maxBytes)}`);
    }
    chunks.push(chunk as Uint8Array);
  }
  return parse(schema, decode(Buffer.concat(chunks).toString() || '{}'));
}

function decode(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new HoldallError('bad-request', 'The body is not valid JSON', { cause });
  }
}
