export const chatModelTables = `
-- The base URL that a conversation is kept to. Null until a model has answered or was chosen.
ALTER TABLE conversations ADD COLUMN model_url TEXT;

-- A stored reply names its source as "v3 WIRE URL MODEL".
CREATE TEMP TABLE reply_sources AS
  SELECT conversation_id, position, substr(source, 1, instr(source, ' ') - 1) AS url,
    substr(source, instr(source, ' ') + 1) AS model
  FROM (
    SELECT conversation_id, position, substr(source, instr(source, ' http') + 1) AS source
    FROM (SELECT conversation_id, position, message ->> '$.native.source' AS source FROM transcript)
    WHERE source IS NOT NULL
  );
CREATE INDEX temp.reply_sources_by_position ON reply_sources (position);
CREATE INDEX temp.reply_sources_by_conversation ON reply_sources (conversation_id, position);

-- A model that the owner chose is where it last answered; otherwise the first answer counts.
-- An answer of unknown source gives a URL that no connection has, so the owner is asked.
UPDATE conversations SET model_url = coalesce((
    SELECT url FROM reply_sources WHERE position = (
      SELECT iif(connection_id IS NULL, min(position), max(position)) FROM reply_sources
      WHERE conversation_id = conversations.id
    )
  ), '')
WHERE id IN (SELECT conversation_id FROM transcript WHERE message ->> 'role' = 'assistant');

-- Where no stored connection fits, as for the environment's, the URL alone finds one.
UPDATE conversations SET connection_id = (
  SELECT stored.value ->> 'id'
  FROM reply_sources, settings, json_each(settings.value) AS stored
  WHERE conversation_id = conversations.id AND url = model_url AND settings.key = 'models'
    AND stored.value ->> 'baseUrl' = url AND stored.value ->> 'model' = model
  ORDER BY position, stored.key LIMIT 1
) WHERE connection_id IS NULL;

DROP TABLE reply_sources;
`;
