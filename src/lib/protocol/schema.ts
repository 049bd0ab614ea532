import * as z from 'zod/mini';
import { HoldallError, type ErrorCode } from './errors';
import { LIMITS } from './limits';

/** An id made by whoever creates the thing. It is safe as a file name. */
export const Id = z.string().check(z.regex(/^[\w-]{1,64}$/));
export const Count = z.int().check(z.nonnegative());
export const PathText = z.string().check(z.maxLength(LIMITS.pathChars));

/** Built on `getRandomValues`, as `randomUUID` is missing on plain HTTP. */
export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Checks input at an edge, and names the first field that is wrong. */
export function parse<T>(
  schema: z.core.$ZodType<T>,
  input: unknown,
  code: ErrorCode = 'bad-request',
): T {
  const result = z.safeParse(schema, input, { error: describe });
  if (result.success) return result.data;
  const issue = result.error.issues[0];
  const field = issue?.path.length ? `"${issue.path.join('.')}"` : 'The value';
  throw new HoldallError(code, `${field} ${issue?.message}`, { cause: result.error });
}

function describe(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be of type ${issue.expected}`;
    case 'too_big':
      return `is over the limit of ${issue.maximum}`;
    case 'too_small':
      return `is under the minimum of ${issue.minimum}`;
    case 'invalid_value':
      return `must be one of ${issue.values.map(String).join(', ')}`;
    default:
      return 'is not valid';
  }
}
