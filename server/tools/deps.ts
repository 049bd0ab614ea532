import type { Workspace } from '../workspace/workspace';
import type { ApprovalPolicy } from './approval-policy';
import type { Extraction } from '../documents/extraction';
import type { Commands } from './commands';
import type { Host } from '../sandbox/host';
import type { Skills } from './skills/skills';
import type { Runtime } from '../sandbox/status';

/** What the tools are made from. */
export interface ToolDeps {
  workspace: Workspace;
  host: Host;
  policy: ApprovalPolicy;
  commands: Commands;
  extraction: Extraction;
  skills: Skills;
  runtime: () => Promise<Runtime>;
}
