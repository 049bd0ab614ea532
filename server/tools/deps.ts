import type { Workspace } from '../workspace/workspace';
import type { ApprovalPolicy } from './approval-policy';
import type { Approvals } from './approvals';
import type { Documents } from '../documents/documents';
import type { Findings } from './findings';
import type { Commands } from './run-command';
import type { Search } from '../search/search';
import type { Host } from '../sandbox/host';
import type { Toolkit } from '../sandbox/python/toolkit';
import type { Supervisors } from '../sandbox/supervisors';
import type { Skills } from './skills/skills';
import type { Runtime } from '../sandbox/status';

/** What the tools are made from. */
export interface ToolDeps {
  workspace: Workspace;
  host: Host;
  policy: ApprovalPolicy;
  commands: Commands;
  supervisors: Supervisors;
  toolkit: Toolkit;
  approvals: Approvals;
  documents: Documents;
  /** Without it, SearchFiles reads every file. */
  index?: Pick<Search, 'findInFiles'>;
  findings: Findings;
  skills: Skills;
  runtime: () => Promise<Runtime>;
}
