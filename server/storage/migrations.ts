import { accessTables } from './schema/access';
import { agentTables } from './schema/agent';
import { branchTables } from './schema/branches';
import { catalogueTables } from './schema/catalogue';
import { catalogueFolders } from './schema/catalogue-folders';
import { chatModelTables } from './schema/chat-models';
import { conversationListTables } from './schema/conversation-list';
import { deviceKeyTables } from './schema/device-keys';
import { droppedFolderTables } from './schema/dropped-folders';
import { findingTables } from './schema/findings';
import { historyTables } from './schema/history';
import { loggedBranches } from './schema/logged-branches';
import { modelTables } from './schema/models';
import { projectTables } from './schema/projects';
import { proposalTables } from './schema/proposals';
import { pushTables } from './schema/push';
import { routineTables } from './schema/routines';
import { spendingTables } from './schema/spending';
import { steeringTables } from './schema/steering';
import { trashCopies } from './schema/trash-copies';
import { uploadEffectTables } from './schema/upload-effects';
import { uploadsTables } from './schema/uploads';
import { viewedFileColumn } from './schema/viewed-files';
import { workspaceTables } from './schema/workspace';

const settingsTable = `CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;`;

/** Step N takes the database from version N to N + 1. A released step is never edited. */
export const MIGRATIONS: readonly string[] = [
  [settingsTable, accessTables, workspaceTables, uploadsTables, agentTables].join('\n'),
  [
    branchTables,
    conversationListTables,
    modelTables,
    historyTables,
    droppedFolderTables,
    pushTables,
  ].join('\n'),
  [
    findingTables,
    proposalTables,
    chatModelTables,
    loggedBranches,
    deviceKeyTables,
    uploadEffectTables,
    catalogueTables,
  ].join('\n'),
  [
    projectTables,
    viewedFileColumn,
    spendingTables,
    routineTables,
    steeringTables,
    trashCopies,
    catalogueFolders,
  ].join('\n'),
];
