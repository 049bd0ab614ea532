/** The one model of version 1 becomes the first of a list, and a conversation may choose another. */
export const modelTables = `
  UPDATE settings
  SET key = 'models',
    value = iif(value = 'null', '[]', json_array(json_set(value, '$.id', 'first')))
  WHERE key = 'model';

  ALTER TABLE conversations ADD COLUMN connection_id TEXT;
`;
