/**
 * What the receiver of an error does about it: try again unprompted, ask the user, or give up.
 */
export type Handling = 'retry' | 'ask' | 'fatal';

const ERRORS = {
  'bad-request': { status: 400, handling: 'fatal' },
  'bad-message': { status: 400, handling: 'fatal' },
  'bad-frame': { status: 400, handling: 'retry' },
  'invalid-name': { status: 400, handling: 'fatal' },
  'not-a-file': { status: 400, handling: 'fatal' },
  'not-a-folder': { status: 400, handling: 'ask' },
  'move-into-itself': { status: 400, handling: 'fatal' },
  'unsupported-version': { status: 400, handling: 'fatal' },
  unauthorized: { status: 401, handling: 'ask' },
  forbidden: { status: 403, handling: 'fatal' },
  'outside-workspace': { status: 403, handling: 'fatal' },
  'permission-denied': { status: 403, handling: 'ask' },
  'not-found': { status: 404, handling: 'fatal' },
  'unknown-upload': { status: 404, handling: 'retry' },
  conflict: { status: 409, handling: 'ask' },
  'name-taken': { status: 409, handling: 'ask' },
  'version-changed': { status: 409, handling: 'ask' },
  'wrong-offset': { status: 409, handling: 'retry' },
  'block-missing': { status: 409, handling: 'retry' },
  'staging-damaged': { status: 409, handling: 'retry' },
  superseded: { status: 409, handling: 'retry' },
  'no-model': { status: 409, handling: 'ask' },
  'spending-limit': { status: 409, handling: 'ask' },
  cancelled: { status: 410, handling: 'fatal' },
  'source-lost': { status: 410, handling: 'ask' },
  'too-large': { status: 413, handling: 'fatal' },
  'extension-not-allowed': { status: 415, handling: 'ask' },
  unreadable: { status: 415, handling: 'fatal' },
  'range-not-satisfiable': { status: 416, handling: 'fatal' },
  'hash-mismatch': { status: 422, handling: 'retry' },
  'wrong-length': { status: 422, handling: 'retry' },
  'too-many-uploads': { status: 429, handling: 'retry' },
  'too-many-attempts': { status: 429, handling: 'ask' },
  internal: { status: 500, handling: 'ask' },
  'io-failed': { status: 500, handling: 'retry' },
  'cannot-start': { status: 500, handling: 'fatal' },
  'database-damaged': { status: 500, handling: 'fatal' },
  'database-newer': { status: 500, handling: 'fatal' },
  'model-failed': { status: 502, handling: 'ask' },
  unreachable: { status: 503, handling: 'retry' },
  'timed-out': { status: 504, handling: 'ask' },
  'disk-full': { status: 507, handling: 'retry' },
  'storage-refused': { status: 507, handling: 'ask' },
} as const satisfies Record<string, { status: number; handling: Handling }>;

export type ErrorCode = keyof typeof ERRORS;

/** An error as it travels. The code is any string, since a newer peer may know more codes. */
export interface Problem {
  code: string;
  message: string;
}

export class HoldallError extends Error {
  override readonly name = 'HoldallError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get status(): (typeof ERRORS)[ErrorCode]['status'] {
    return ERRORS[this.code].status;
  }
}

function isKnown(code: string): code is ErrorCode {
  return Object.hasOwn(ERRORS, code);
}

export function handlingOf(code: string): Handling {
  return isKnown(code) ? ERRORS[code].handling : 'ask';
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is HoldallError {
  return error instanceof HoldallError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown): Problem {
  return {
    code: error instanceof HoldallError ? error.code : 'internal',
    message: messageOf(error),
  };
}

export function fromProblem({ code, message }: Problem): HoldallError {
  return new HoldallError(isKnown(code) ? code : 'internal', message);
}
