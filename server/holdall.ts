// The composition root: opens each part, hands it what it needs, and closes them in reverse.
import type { Logger } from 'pino';
import { systemClock } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { openAgent } from './agent/agent';
import { addAgentsFile } from './agent/agents-file';
import { rememberTool } from './agent/remember';
import { proposeRoutineTool } from './routines/proposing';
import { Routines } from './routines/routines';
import { Search } from './search/search';
import { searchChatsTool } from './tools/built-in/search-chats';
import { openToolbox } from './tools/toolbox';
import { checkedLayout } from './chosen-workspace';
import { openOrRecover } from './backups/recovery';
import { HOUR_MS, Snapshots } from './backups/snapshots';
import { indexPath } from './history/index-database';
import type { Config } from './config';
import { Documents } from './documents/documents';
import { installation } from './installation';
import { BackgroundJobs } from './storage/background-jobs';
import { nodeDisk } from './storage/disk';
import { lockFolder } from './storage/folder-lock';
import type { CoreDeps } from './storage/core-deps';
import { setProxy } from './storage/outbound';
import { Reserve } from './storage/reserve';
import { Settings } from './storage/settings';
import { WriteGuard } from './storage/write-guard';
import { Credentials } from './transport/access/credentials';
import { Gate } from './transport/access/gate';
import { SignInCodes } from './transport/access/sign-in-codes';
import { ExtensionPolicy } from './transport/extension-policy';
import { Announcer } from './transport/push/announcer';
import { PushSender } from './transport/push/sender';
import { serve } from './transport/serve';
import type { TransportDeps } from './transport/deps';
import { openUploads } from './uploads/open-uploads';
import { openFiles } from './open-files';

export interface Holdall {
  deps: TransportDeps;
  port: number;
  close: () => Promise<void>;
}

type Closer = () => void | Promise<void>;

const REFILL_EVERY_MS = 30_000;

export async function openHoldall(config: Config, log: Logger): Promise<Holdall> {
  const closers: Closer[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const deps = await openDeps(config, log, (closer) => closers.push(closer));
    const serving = await serve(deps, config);
    closers.push(serving.close);
    void deps.toolbox.announce();
    return { deps, port: serving.port, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openDeps(
  config: Config,
  log: Logger,
  onClose: (closer: Closer) => void,
): Promise<TransportDeps> {
  setProxy(config.tools.environment);
  const layout = checkedLayout(config);
  onClose(lockFolder(layout));
  const reserve = new Reserve(layout.state);
  reserve.draw();
  const opened = openOrRecover(layout, log);
  onClose(() => opened.close());
  const disk = nodeDisk;
  const snapshots = new Snapshots({ disk, layout, log }, layout.database, HOUR_MS);
  const ofHistory = new Snapshots({ disk, layout, log }, indexPath(layout), 24 * HOUR_MS);
  for (const each of [snapshots, ofHistory]) onClose(() => each.close());
  const guard = new WriteGuard(layout, opened, reserve);
  const database = guard.guarded();

  const jobs = new BackgroundJobs(log);
  onClose(() => jobs.close());
  await jobs.run('set room aside', () => reserve.refill());
  jobs.every(REFILL_EVERY_MS, 'set room aside', async () => {
    guard.assertInPlace();
    await reserve.refill();
  });

  const settings = new Settings(database);
  const extensionPolicy = new ExtensionPolicy(settings, config.allowedExtensions);
  const core: CoreDeps = {
    layout,
    disk,
    database,
    beforeWrite: guard.beforeWrite,
    settings,
    extensions: () => extensionPolicy.current,
    notices: new Emitter(),
    log,
  };
  settings.changed.on(() => core.notices.emit({ topic: 'settings' }));

  const { close: closeFiles, ...files } = openFiles(core);
  onClose(closeFiles);
  await files.workspace.rootFolder.assertThere();

  const { close: closeUploads, ...uploads } = await openUploads(core, files);
  onClose(closeUploads);

  const { entries } = files.workspace.catalogue;
  const keptHashes = (): string[] => files.history.budget.keptHashes();
  const { speech, tools: host } = config;
  const documents = new Documents(core, { speech, host, entries, keptHashes });
  onClose(() => documents.close());

  const toolbox = await openToolbox(core, { ...files, documents }, config.tools);
  onClose(() => toolbox.close());
  await addAgentsFile(toolbox.proposals, files);

  const agent = await openAgent(core, {
    workspace: files.workspace,
    projects: files.projects,
    checkpoints: files.checkpoints,
    attachments: uploads.attachments,
    uploads: uploads.uploads,
    toolbox,
    modelFromEnvironment: config.model,
  });
  onClose(() => agent.close());

  const isBusy = (): boolean => uploads.uploads.isReceiving;
  const search = new Search(core, { ...files, documents, chats: agent, isBusy });
  toolbox.useIndex(search);
  onClose(() => search.close());
  toolbox.add(searchChatsTool(search));

  const routineDeps = { ...core, ...files, agent, clock: systemClock };
  const routines = new Routines(routineDeps);
  onClose(() => routines.close());
  toolbox.useRemarks(routines.remarkOn);
  toolbox.add(proposeRoutineTool(routines, toolbox.proposals, routineDeps));
  toolbox.add(rememberTool(toolbox.proposals, files));

  const push = new PushSender(core);
  const announcer = new Announcer(push, agent, toolbox, files.history.budget, routines);
  onClose(() => announcer.close());

  const credentials = new Credentials(core, config.ownerToken);
  credentials.revoked.on(() => snapshots.renew());
  agent.conversations.changed.on((id) => agent.conversations.find(id) ?? snapshots.renew());
  for (const each of [snapshots, ofHistory]) files.history.removedForGood.on(() => each.renew());
  return {
    ...core,
    ...files,
    ...uploads,
    documents,
    toolbox,
    agent,
    routines,
    search,
    push,
    extensionPolicy,
    credentials,
    signInCodes: new SignInCodes(database),
    gate: new Gate(credentials, settings, config.publicUrl),
    site: {
      version: installation.version,
      appFolder: installation.appFolder,
      linkCommand: `${config.program} link`,
      host: config.host,
      publicUrl: config.publicUrl,
    },
  };
}
