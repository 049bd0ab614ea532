import { Checkpoints } from '../history/checkpoints';
import type { Projects } from '../projects/projects';
import { Toolbox } from '../tools/toolbox';
import type { Uploads } from '../uploads/uploads';
import type { Attachments } from '../workspace/index/attachments';
import type { WorkspaceReader } from '../workspace/reader';

/** As much of the rest of the server as a run uses. */
export interface AgentDeps {
  workspace: WorkspaceReader;
  projects: Projects;
  attachments: Attachments;
  uploads: Pick<Uploads, 'receiveWhole'>;
  checkpoints: Checkpoints;
  toolbox: Toolbox;
}
