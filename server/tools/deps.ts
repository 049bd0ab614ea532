import type { View } from '../projects/view';
import type { Disk } from '../storage/disk';
import type { ApprovalPolicy } from './approval-policy';
import type { Approvals } from './approvals';
import type { Documents } from '../documents/documents';
import type { Findings } from './findings';
import type { Search } from '../search/search';
import type { Host } from '../sandbox/host';
import type { Toolkit } from '../sandbox/python/toolkit';
import type { Supervisors } from '../sandbox/supervisors';
import type { OwnSkills } from './skills/own-skills';
import type { Skills } from './skills/skills';
import type { Runtime } from '../sandbox/status';

/** What the tools are made from. In a project, `project-tools.ts` narrows it. */
export interface ToolDeps {
  workspace: View;
  disk: Disk;
  host: Host;
  policy: ApprovalPolicy;
  supervisors: Supervisors;
  toolkit: Toolkit;
  approvals: Approvals;
  documents: Documents;
  /** Where it gives nothing, SearchFiles reads every file. */
  findInFiles: Search['findInFiles'];
  findings: Pick<Findings, 'update'>;
  skills: Skills;
  ownSkills: OwnSkills;
  runtime: () => Promise<Runtime>;
}
