import { join } from 'node:path';

/** Where everything lives. All paths are absolute. */
export interface Layout {
  dir: string;
  workspace: string;
  /** It is a folder of the owner's, named by `--workspace`, and perhaps on another disk. */
  isWorkspaceChosen: boolean;
  skills: string;
  systemSkills: string;
  /** Hidden from the agent, as is all that follows. */
  mcpServers: string;
  state: string;
  database: string;
  staging: string;
  trash: string;
  checkpoints: string;
}

export function layoutOf(dir: string, workspace?: string): Layout {
  const agents = join(dir, '.agents');
  const state = join(agents, 'state');
  const usual = join(agents, 'vfs');
  return {
    dir,
    workspace: workspace ?? usual,
    isWorkspaceChosen: (workspace ?? usual) !== usual,
    skills: join(agents, 'skills'),
    systemSkills: join(agents, 'sys.skills'),
    mcpServers: join(agents, 'mcp.json'),
    state,
    database: join(state, 'holdall.db'),
    staging: join(state, 'staging'),
    trash: join(state, 'trash'),
    checkpoints: join(state, 'checkpoints'),
  };
}
