export const deviceKeyTables = `
-- The credential whose pairing code or request made this one.
ALTER TABLE credentials ADD COLUMN made_by TEXT;
-- See KeyRule.
ALTER TABLE credentials ADD COLUMN key_rule TEXT NOT NULL DEFAULT 'none';

-- One for each address at which the device has signed in, as they share its cookie.
CREATE TABLE device_keys (
  device_id TEXT NOT NULL REFERENCES credentials (id) ON DELETE CASCADE,
  hash TEXT NOT NULL,
  PRIMARY KEY (device_id, hash)
) STRICT, WITHOUT ROWID;

-- Version 2 did not record whether the app or a script signed in. A device with a browser's name
-- or with notifications is the app, and can prove it if it has been told of one of the app's chats.
UPDATE credentials SET key_rule = 'first' WHERE kind = 'device';
UPDATE credentials SET key_rule = 'proven'
WHERE kind = 'device'
  AND (name GLOB 'Chrome on *' OR name GLOB 'Safari on *' OR name GLOB 'Firefox on *'
    OR name GLOB 'Edge on *' OR id IN (SELECT device_id FROM push_subscriptions))
  AND EXISTS (
    SELECT 1 FROM conversations AS chat
    WHERE NOT deleted AND length(chat.id) = 24
      AND ((SELECT at FROM chat_log WHERE conversation_id = chat.id ORDER BY seq) <= last_seen_at
        OR credentials.id IN (SELECT sent_by FROM chat_messages WHERE conversation_id = chat.id))
  );
`;
