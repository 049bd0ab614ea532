// What the app shows and sets about the agent's tools. Every change sends the notice `settings`.
import * as z from 'zod/mini';

export const TOOL_NAMES = [
  'ReadFile',
  'WriteFile',
  'EditFile',
  'SavePdf',
  'EditCells',
  'ListFiles',
  'SearchFiles',
  'RunPython',
  'ExecuteCommand',
  'ReadSkill',
  'FetchUrl',
  'SearchChats',
  'ProposeRoutine',
  'Remember',
] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

/** The outcome of trying something that the tools depend on. */
export type Check =
  | { works: true; detail: string }
  | {
      works: false;
      detail: string;
      /** The one command that fixes it, where there is one. */
      fix?: string;
    };

/** `GET /api/tools/status`. Without a working sandbox, every command asks first. */
export interface ToolStatus {
  sandbox: Check;
  python: Check;
  /** What a command may use, as a sentence. */
  limits: string;
  /** Absent where Python does not work. */
  toolkit?: ToolkitStatus;
}

/** The Python packages for tables, charts and documents. `POST /api/tools/toolkit` installs them. */
export interface ToolkitStatus {
  state: 'missing' | 'installing' | 'installed' | 'failed';
  /** The step under way, or why it failed. */
  detail?: string;
  /** With a version if a command can import it, wherever it came from. */
  packages: { name: string; version?: string }[];
}

export interface Skill {
  name: string;
  description: string;
  /** `system` skills ship with Holdall. A `user` skill of the same name takes their place. */
  source: 'system' | 'user';
}

/** A skill that could not be loaded. `path` is relative to the server's folder. */
export interface SkillProblem {
  path: string;
  message: string;
}

/** `GET /api/skills`. A message that starts with `/NAME` asks the agent to use that skill. */
export interface SkillList {
  skills: Skill[];
  problems: SkillProblem[];
}

/** `GET` and `PUT /api/skills/:name`: its `SKILL.md`. */
export const SkillText = z.object({ text: z.string() });
export type SkillText = z.infer<typeof SkillText>;

/** `standard`: sandboxed work just runs. `strict`: every write and command asks first. */
export const ApprovalMode = z.enum(['standard', 'strict']);
export type ApprovalMode = z.infer<typeof ApprovalMode>;

/** A host or an MCP server's tool that was answered with "always" in a project, and holds only there. */
export const ProjectRule = z.object({
  projectId: z.string(),
  kind: z.enum(['host', 'tool']),
  name: z.string(),
});
export type ProjectRule = z.infer<typeof ProjectRule>;

/** `GET /api/tools/settings`. `PATCH` takes any of the fields and answers with all of them. */
export const ToolSettings = z.object({
  approvalMode: ApprovalMode,
  /** What the agent may reach: `example.org`, `*.github.com` or `192.168.1.5:8080`. */
  allowedHosts: z.array(z.string().check(z.maxLength(260))).check(z.maxLength(1000)),
  /** Folders on the server that commands may read besides the workspace, by their full paths. */
  readableFolders: z.array(z.string().check(z.maxLength(4096))).check(z.maxLength(100)),
  /** Exact commands that were answered with "always". */
  allowedCommands: z.array(z.string()).check(z.maxLength(1000)),
  projectRules: z.optional(z.array(ProjectRule).check(z.maxLength(1000))),
});
export type ToolSettings = z.infer<typeof ToolSettings>;
