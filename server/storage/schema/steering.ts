export const steeringTables = `
-- It goes ahead of the queue, and ends the active run at its next step.
ALTER TABLE chat_messages ADD COLUMN steer INTEGER NOT NULL DEFAULT 0;
`;
