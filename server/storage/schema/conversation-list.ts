export const conversationListTables = `
ALTER TABLE conversations ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
-- The number of the last run's end in the log, until a device has shown it.
ALTER TABLE conversations ADD COLUMN unread_seq INTEGER;
-- Version 1 did not record whose a title is, so all of its titles stay.
ALTER TABLE conversations ADD COLUMN wants_title INTEGER NOT NULL DEFAULT 0;

-- With these, neither a page of the list nor a start of the server reads every conversation.
CREATE INDEX conversations_by_date ON conversations (updated_at, id) WHERE NOT deleted;
CREATE INDEX conversations_pinned ON conversations (id) WHERE pinned;
CREATE INDEX conversations_unread ON conversations (unread_seq) WHERE unread_seq IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (conversation_id) WHERE outcome IS NULL;
CREATE INDEX chat_messages_queued ON chat_messages (conversation_id) WHERE queued;
`;
