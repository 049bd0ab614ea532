// The owner's MCP servers, as Settings shows them. Every change sends the notice `settings`.
import * as z from 'zod/mini';

/** `GET /api/mcp/servers`. Every route here is for the owner alone, and answers with this. */
export interface McpServerList {
  /** What is wrong with `.agents/mcp.json`, or with the servers taken together. */
  problem?: string;
  servers: McpServerStatus[];
}

export interface McpServerStatus {
  name: string;
  /** Its command line or address. */
  target: string;
  state: 'off' | 'starting' | 'ready' | 'failed';
  lastError?: string;
  tools: McpToolStatus[];
}

export interface McpToolStatus {
  name: string;
  description: string;
  isOn: boolean;
  /** The owner answered "always", so it runs unasked. */
  isAlways: boolean;
  /** An estimate of what it adds to every request while it is on. */
  tokens: number;
}

/** `POST /api/mcp/servers` adds the servers in a text that was copied from another app. */
export const PastedServers = z.object({ text: z.string() });

/** `PATCH /api/mcp/servers/:name`. Switching a server on starts it afresh. */
export const McpServerChange = z.object({
  isOn: z.optional(z.boolean()),
  tool: z.optional(
    z.object({
      name: z.string(),
      isOn: z.optional(z.boolean()),
      isAlways: z.optional(z.literal(false)),
    }),
  ),
});
export type McpServerChange = z.infer<typeof McpServerChange>;
