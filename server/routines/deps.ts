import type { Clock } from '#protocol/clock';
import type { Agent } from '../agent/agent';
import type { Projects } from '../projects/projects';
import type { CoreDeps } from '../storage/core-deps';
import type { Workspace } from '../workspace/workspace';

/** As much of the rest of the server as routines use, so that a simulation can hand it in. */
export interface RoutineDeps extends Pick<CoreDeps, 'database' | 'notices' | 'log'> {
  clock: Clock;
  workspace: Pick<Workspace, 'catalogue' | 'root' | 'find' | 'makeFolder'>;
  projects: Pick<Projects, 'list' | 'folderOf' | 'deleted'>;
  agent: Pick<
    Agent,
    'apply' | 'resume' | 'stop' | 'latestRun' | 'runs' | 'conversations' | 'spending'
  >;
}
