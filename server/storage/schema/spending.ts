export const spendingTables = `
-- One row for each request to a model. It holds no words, and outlasts its conversation.
CREATE TABLE spending (
  at INTEGER NOT NULL,
  conversation_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  allowance_id TEXT,
  -- The base URL and the model's name.
  model TEXT NOT NULL,
  input INTEGER NOT NULL,
  cached INTEGER NOT NULL,
  output INTEGER NOT NULL,
  -- Null while the price is unknown.
  dollars REAL
) STRICT;
CREATE INDEX spending_by_time ON spending (at);
CREATE INDEX spending_by_conversation ON spending (conversation_id);
`;
