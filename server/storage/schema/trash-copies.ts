const withVersion = (table: string, column: string): string =>
  `UPDATE ${table} SET ${column} = json_set(${column}, '$.version', '')
   WHERE ${column} NOTNULL AND ${column} ->> 'version' ISNULL;`;

export const trashCopies = `
-- The parts of an item, as JSON, once the history's store holds them in place of the original.
ALTER TABLE trash ADD COLUMN copy TEXT;

-- The first release stored no version for folders and links.
${withVersion('history', 'before')}
${withVersion('history', 'after')}
${withVersion('catalogue', 'state')}

-- Nor did it say how many of a turn's changes it left unlisted.
UPDATE chat_log SET event = json_set(event, '$.changes.unlisted',
  (event ->> '$.changes.total') - json_array_length(event, '$.changes.changes'))
WHERE event ->> 'type' = 'turn-changes' AND event -> '$.changes.unlisted' ISNULL
  AND event ->> '$.changes.total' > json_array_length(event, '$.changes.changes');
`;
