export const uploadEffectTables = `
  -- 0 while the outcome is only what an edit is about to make.
  ALTER TABLE receipts ADD COLUMN is_done INTEGER NOT NULL DEFAULT 1;
`;
