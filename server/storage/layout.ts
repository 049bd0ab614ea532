import { join } from 'node:path';

/** Where everything lives under `--dir`. All paths are absolute. */
export interface Layout {
  dir: string;
  workspace: string;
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

export function layoutOf(dir: string): Layout {
  const agents = join(dir, '.agents');
  const state = join(agents, 'state');
  return {
    dir,
    workspace: join(agents, 'vfs'),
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
