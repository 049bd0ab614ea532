import type { Agent } from '../agent/agent';
import type { Documents } from '../documents/documents';
import type { Search } from '../search/search';
import type { Toolbox } from '../tools/toolbox';
import type { CoreDeps } from '../storage/core-deps';
import type { UploadSystem } from '../uploads/open-uploads';
import type { Files } from '../history/files';
import type { Credentials } from './access/credentials';
import type { Gate } from './access/gate';
import type { SignInCodes } from './access/sign-in-codes';
import type { PushSender } from './push/sender';
import type { Site } from './site';
import type { ExtensionPolicy } from './extension-policy';

/** Everything that a route or a socket may use. Each picks the few that it needs. */
export interface TransportDeps extends CoreDeps, Files, UploadSystem {
  agent: Agent;
  documents: Documents;
  search: Search;
  toolbox: Toolbox;
  push: PushSender;
  site: Site;
  gate: Gate;
  credentials: Credentials;
  signInCodes: SignInCodes;
  extensionPolicy: ExtensionPolicy;
}
