import type { Workspace } from '../../workspace/workspace';
import type { ApprovalPolicy } from '../approvals-policy';
import type { Extraction } from '../documents/extraction';
import type { Commands } from '../sandbox/commands';
import type { Host } from '../sandbox/host';
import type { Skills } from '../skills/skills';
import type { Runtime } from './status';

/** What the tools are made from. */
export interface ToolContext {
  workspace: Workspace;
  host: Host;
  policy: ApprovalPolicy;
  commands: Commands;
  extraction: Extraction;
  skills: Skills;
  runtime: () => Promise<Runtime>;
}
