/** The file that its sender had open beside the chat. */
export const viewedFileColumn = `ALTER TABLE chat_messages ADD COLUMN viewing TEXT;`;
