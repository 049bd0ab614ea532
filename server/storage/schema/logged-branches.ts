/** Version 1 did not log which run a run follows. Step 2 has worked that out. */
export const loggedBranches = `
UPDATE chat_log SET event = json_set(event, '$.follows', (SELECT follows FROM runs WHERE id = event ->> 'runId'))
WHERE event ->> 'type' = 'run-started' AND event -> 'follows' IS NULL;
`;
