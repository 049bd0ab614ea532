// The folders that the owner opens to commands, for reading only.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, normalize } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import { canonical, isWritable, PATTERN_SIGNS, type Host } from './host';

const KERNEL_FOLDERS = ['/proc', '/sys', '/dev'];
const KEY_FOLDERS = /\/\.(ssh|gnupg|aws|kube|docker)(\/|$)/;

/** The folder as it is stored: absolute and free of links. Throws if commands must not read it. */
export function parseReadableFolder(host: Host, typed: string): string {
  const path = typed.trim().replace(/^~(?=\/|$)/, () => host.home);
  const objection = objectionTo(host, path);
  if (objection) throw new HoldallError('bad-request', `"${typed}" ${objection}`);
  return canonical(path);
}

/** Those that are still what the owner chose: one may have gone since, or become a link. */
export function usableFolders(host: Host, stored: string[]): string[] {
  return stored.filter((path) => canonical(path) === path && !objectionTo(host, path));
}

function objectionTo(host: Host, path: string): string | undefined {
  if (!isAbsolute(path)) return 'is not a full path on the server, such as /srv/reports';
  if (!existsSync(path)) return "does not exist on the server, or is closed to Holdall's user";
  const real = canonical(path);
  if (PATTERN_SIGNS.test(real)) return 'has * ? [ or ] in it, which the sandbox cannot match';
  if (isWritable(normalize(path), host)) return 'is in the workspace, which commands read already';
  const agents = dirname(dirname(host.scratch));
  if (real === '/' || [agents, host.workspace].some((own) => isWithin(own, real))) {
    return "holds the server's own data. Choose a folder beside that";
  }
  if ([agents, host.state].some((own) => isWithin(real, own))) return "is the server's own data";
  const secret = host.hidden.find((hidden) => isWithin(hidden, real) && existsSync(hidden));
  if (secret) return `would show ${secret}, which stays private. Choose a narrower folder`;
  if (KEY_FOLDERS.test(real) || KERNEL_FOLDERS.some((folder) => isWithin(real, folder))) {
    return 'holds keys or devices, and stays private';
  }
}
