export const agentTables = ``;
