import type { Agent } from '../agent/agent';
import type { Toolbox } from '../agent/tools/toolbox';
import type { Foundation } from '../storage/foundation';
import type { UploadServices } from '../uploads/open-uploads';
import type { Files } from '../workspace/files';
import type { Credentials } from './access/credentials';
import type { Gate } from './access/gate';
import type { SignInCodes } from './access/sign-in-codes';
import type { Site } from './site';
import type { ExtensionPolicy } from './extension-policy';

/** Everything that a route or a socket may use. Each picks the few that it needs. */
export interface Services extends Foundation, Files, UploadServices {
  agent: Agent;
  toolbox: Toolbox;
  site: Site;
  gate: Gate;
  credentials: Credentials;
  signInCodes: SignInCodes;
  extensionPolicy: ExtensionPolicy;
}
