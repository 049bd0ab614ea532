export const workspaceTables = `
CREATE TABLE redirects (path TEXT PRIMARY KEY, target TEXT NOT NULL) STRICT;
`;
