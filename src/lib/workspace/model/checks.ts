// What can be told about a typed path without the server, so that it is said offline too.
import { HoldallError } from '#protocol/errors';
import { assertValidName } from '#protocol/names';
import { ancestorsOf, isWithin, joinPath, nameOf } from '#protocol/paths';
import type { Item } from './item';

export type Find = (path: string) => Item | undefined;

/** `base` is an existing folder. Its names are taken as they are, even ones we would not create. */
export function typedPath(typed: string, base: string = ''): string {
  const text = typed.trim().normalize('NFC');
  if (text.startsWith('/') || text.split('/').includes('..')) {
    throw new HoldallError('outside-workspace', 'Path must be under workspace');
  }
  const names = text.split('/').filter((name) => name !== '' && name !== '.');
  return joinPath(base, ...names);
}

export function assertCreatable(path: string, find: Find): void {
  for (const step of [...ancestorsOf(path), path]) {
    const item = find(step);
    if (!item) assertValidName(nameOf(step));
    else if (step === path) throw new HoldallError('name-taken', `${path} already exists`);
    else if (item.kind !== 'folder') {
      throw new HoldallError('not-a-folder', `${step} is a file, not a folder`);
    }
  }
}

export function assertMovable(item: Item, to: string, find: Find): void {
  if (isWithin(to, item.path)) {
    throw new HoldallError('move-into-itself', 'A folder cannot be moved into itself');
  }
  if (find(to) && isWithin(item.path, to)) {
    throw new HoldallError('conflict', `${item.name} cannot replace a folder that it is in`);
  }
  assertCreatable(to, find);
}
