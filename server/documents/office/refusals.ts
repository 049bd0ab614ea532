import { HoldallError } from '#protocol/errors';

export function damaged(detail: string, cause?: unknown): HoldallError {
  const message = `This file is damaged or cut off: ${detail}. Save or send it again.`;
  return new HoldallError('unreadable', message, { cause });
}

export function passwordProtected(): HoldallError {
  const message = 'This file is protected with a password. Save a copy without one, and send that.';
  return new HoldallError('unreadable', message);
}

export function unsupported(kind: string, advice = 'Export it as a PDF'): HoldallError {
  return new HoldallError('unreadable', `This file is ${kind}, which cannot be read. ${advice}.`);
}

export function tooLarge(detail: string): HoldallError {
  return new HoldallError('too-large', `This file is too large to read: ${detail}.`);
}
