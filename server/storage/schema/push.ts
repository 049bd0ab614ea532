export const pushTables = `
CREATE TABLE push_subscriptions (
  endpoint TEXT PRIMARY KEY,
  device_id TEXT NOT NULL REFERENCES credentials (id) ON DELETE CASCADE,
  p256dh TEXT NOT NULL,
  auth TEXT NOT NULL,
  subject TEXT NOT NULL,
  hide_text INTEGER NOT NULL,
  told_until INTEGER NOT NULL
) STRICT;
`;
