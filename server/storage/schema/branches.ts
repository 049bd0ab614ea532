export const branchTables = `
-- A conversation's runs form a tree. follows is the run before this one on its branch.
ALTER TABLE runs ADD COLUMN follows TEXT;
-- Where a message goes: beside the message that it is an edit of, or at the end of a run's branch.
ALTER TABLE chat_messages ADD COLUMN replaces TEXT;
ALTER TABLE chat_messages ADD COLUMN after_run TEXT;
-- The credential that sent it, so that revoking one can withdraw what it has queued.
ALTER TABLE chat_messages ADD COLUMN sent_by TEXT;

-- Version 1 deleted what an edit or a retry replaced, but for its log. Those branches come back
-- from there, for the model with their words and without their tool calls.
CREATE TEMP TABLE logged_messages AS
  SELECT conversation_id, seq, event ->> 'messageId' AS id, event ->> 'text' AS text,
    event -> 'attachments' AS attachments, event ->> 'replaces' AS replaces
  FROM chat_log WHERE event ->> 'type' = 'message';
CREATE INDEX temp.logged_messages_by_id ON logged_messages (id);

CREATE TEMP TABLE logged_runs AS
  SELECT conversation_id, seq, event ->> 'runId' AS id, event ->> 'messageId' AS message_id,
    event ->> 'cause' AS cause,
    lag(event ->> 'runId') OVER (PARTITION BY conversation_id ORDER BY seq) AS previous
  FROM chat_log WHERE event ->> 'type' = 'run-started';
CREATE INDEX temp.logged_runs_by_id ON logged_runs (id);
CREATE INDEX temp.logged_runs_by_message ON logged_runs (message_id);

-- A message follows what the earliest of its wordings followed.
WITH RECURSIVE wordings (id, earlier) AS (
  SELECT id, id FROM logged_messages
  UNION
  SELECT wordings.id, replaces FROM wordings JOIN logged_messages ON logged_messages.id = earlier
  WHERE replaces IS NOT NULL
), places AS (
  SELECT wordings.id, previous, min(seq) FROM wordings JOIN logged_runs ON message_id = earlier
  GROUP BY wordings.id
)
UPDATE runs SET follows = iif(cause = 'continue', logged_runs.previous, places.previous)
FROM logged_runs JOIN places ON places.id = logged_runs.message_id WHERE logged_runs.id = runs.id;

INSERT INTO transcript (conversation_id, run_id, message)
  SELECT conversation_id, run_id, message FROM (
    SELECT run.conversation_id, run.seq, run.id AS run_id, json_object('role', 'user', 'text',
      concat_ws(char(10), text, (
        SELECT 'Attached: ' || group_concat(value -> 'path', ', ') FROM json_each(attachments)
      ))) AS message
    FROM logged_runs AS run JOIN logged_messages ON logged_messages.id = message_id
    WHERE cause != 'continue'
    UNION ALL
    SELECT conversation_id, seq, event ->> 'runId',
      json_object('role', 'assistant', 'text', event -> 'text', 'calls', json_array())
    FROM chat_log WHERE event ->> 'type' = 'reply' AND trim(event ->> 'text', char(9, 10, 32)) != ''
  ) WHERE run_id IN (SELECT id FROM runs WHERE message_id IS NULL) ORDER BY seq;

INSERT OR IGNORE INTO chat_messages (id, conversation_id, text, attachments, queued)
  SELECT id, conversation_id, text, attachments, 0 FROM logged_messages
  WHERE id IN (SELECT message_id FROM logged_runs) ORDER BY seq;

UPDATE runs SET message_id = logged_runs.message_id
FROM logged_runs WHERE logged_runs.id = runs.id AND runs.message_id IS NULL;

DROP TABLE logged_messages;
DROP TABLE logged_runs;
`;
