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
`;
