import type { Agent } from '../agent/agent';
import type { Documents } from '../documents/documents';
import type { Projects } from '../projects/projects';
import type { Routines } from '../routines/routines';
import type { Search } from '../search/search';
import type { Toolbox } from '../tools/toolbox';
import type { CoreDeps } from '../storage/core-deps';
import type { UploadSystem } from '../uploads/open-uploads';
import type { Checkpoints } from '../history/checkpoints';
import type { HistoryStore } from '../history/store';
import type { Trash } from '../history/trash';
import type { Versions } from '../history/versions';
import type { ChangeNotices } from '../workspace/watch/change-notices';
import type { Workspace } from '../workspace/workspace';
import type { Credentials } from './access/credentials';
import type { Gate } from './access/gate';
import type { SignInCodes } from './access/sign-in-codes';
import type { PushSender } from './push/sender';
import type { Site } from './site';
import type { ExtensionPolicy } from './extension-policy';

export interface Files {
  workspace: Workspace;
  projects: Projects;
  changeNotices: ChangeNotices;
  history: HistoryStore;
  versions: Versions;
  trash: Trash;
  checkpoints: Checkpoints;
}

/** Everything that a route or a socket may use. Each picks the few that it needs. */
export interface TransportDeps extends CoreDeps, Files, UploadSystem {
  agent: Agent;
  documents: Documents;
  routines: Routines;
  search: Search;
  toolbox: Toolbox;
  push: PushSender;
  site: Site;
  gate: Gate;
  credentials: Credentials;
  signInCodes: SignInCodes;
  extensionPolicy: ExtensionPolicy;
}
