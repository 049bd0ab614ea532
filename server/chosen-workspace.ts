import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import type { Config } from './config';
import { canonical } from './sandbox/host';
import { layoutOf, type Layout } from './storage/layout';
import { orElse } from './storage/processes';
import { programFiles } from './storage/programs';
import { missing } from './workspace/disk/root-folder';

/** Refuses, before anything is written, a `--workspace` that would open too much to the agent. */
export function checkedLayout({ dir, workspace, tools }: Config): Layout {
  const layout = layoutOf(dir, workspace);
  if (!layout.isWorkspaceChosen) return layout;
  const refuse = (message: string): never => {
    throw new HoldallError('cannot-start', message);
  };
  if (!orElse(() => statSync(layout.workspace).isDirectory(), false)) {
    refuse(missing(layout.workspace));
  }
  const [real, agents] = [realPath(layout.workspace), dirname(layout.state)];
  const holds = (path: string): boolean =>
    real === '/' ||
    isWithin(realPath(path), real) ||
    (path !== dirname(path) && holds(dirname(path)));
  const secrets = [tools.environment.HOME ?? homedir(), ...(tools.hiddenPaths ?? [])];
  const secret = [...secrets, process.execPath, programFiles()[0] ?? ''].find(holds);
  if (secret) {
    refuse(`--workspace holds ${secret}, which the agent must not reach. Choose a narrower folder`);
  }
  if (holds(layout.state) || isWithin(real, realPath(agents))) {
    refuse(`--workspace and ${agents} must not hold each other. Choose another place with --dir`);
  }
  return layout;
}

/** Also for a path whose end is yet to be made. */
function realPath(path: string): string {
  return path === dirname(path) ? path : canonical(join(realPath(dirname(path)), basename(path)));
}
